/* The parts of a diff. Each adds its keys and findings to `out`. */
#pragma once

#include "formats/base/map.h"
#include "inspect/diff/delta.h"
#include "inspect/model/report.h"

struct comparison {
    const json_t *before, *after;
    json_t *out;
    struct arena arena;
    /* Filled by diff_files, which runs first. */
    struct map moved_to; /* from an old path to the new one, a JSON string */
    struct map edited;   /* the new paths whose bytes the old side did not have there */
};

void diff_files(struct comparison *comparison);
void diff_package(struct comparison *comparison);
void diff_reach(struct comparison *comparison);
void diff_mechanisms(struct comparison *comparison);
void diff_natives(struct comparison *comparison);
void diff_api(struct comparison *comparison);
void diff_checks(struct comparison *comparison);
/* Copies the findings that only the new side has. */
void diff_findings(struct comparison *comparison);

/* What a path of the old side is called now; that of a nested member too. */
struct bytes diff_path_now(struct comparison *comparison, struct bytes path);
/* Adds the delta_sets of two values under `key`, and lends it. */
json_t *diff_set(struct comparison *comparison, const char *key, const json_t *before,
                 const json_t *after, const char *path);
/* One finding that names the first few of `strings`, unless there are none. */
void diff_flag(struct comparison *comparison, int rule, const char *lead, const json_t *strings);
/* An empty array that lives as long as the comparison. */
json_t *diff_scratch(struct comparison *comparison);

/* The rows of diff_rules. */
enum {
    DIFF_INCOMPLETE,
    DIFF_NOT_COMPARED,
    DIFF_INSTALL_CODE,
    DIFF_CAPABILITY,
    DIFF_HOST,
    DIFF_DEPENDENCY,
    DIFF_DOWNGRADE,
    DIFF_IDENTITY,
    DIFF_CHECK_LOST,
    DIFF_BINARY,
    DIFF_SIGNER,
    DIFF_HARDENING,
    DIFF_MECHANISM_REMOVED,
    DIFF_WEAKENING,
    DIFF_API_REMOVED,
};
