/* What the analyses of declarations, headers and scripts share. */
#pragma once

#include "formats/base/map.h"
#include "formats/code/script.h"
#include "inspect/scan/scan.h"

/* The rows of code_rules. */
enum { CODE_DECLARATIONS_UNREAD, CODE_SCRIPT_UNREAD, CODE_INSTALL_NETWORK, CODE_RULE_COUNT };

/* A hard link has had no visit, so it gets the facts of a member that has the same bytes. */
struct fact_finder {
    struct scan *scan;
    enum analysis analysis;
    struct map by_digest;
    bool indexed;
};

/* NULL if there are none. */
void *code_facts(struct fact_finder *finder, const struct member *member);

/* What ANALYSIS_API keeps of a member: one of the two. */
struct api_facts {
    struct kept_text *text;
    struct header *header;
};

/* Sets text aside until a finish. Beyond some megabytes in all, it is kept compressed. */
struct kept_text *kept_text_new(struct arena *arena, struct bytes text);
struct bytes kept_text_read(struct arena *arena, const struct kept_text *kept);

bool headers_is_header(const char *path);
void headers_visit(struct visit *visit, struct api_facts *facts);
/* Adds `headers` to the report. */
void headers_finish(struct fact_finder *finder);

/* Adds `install` to `scripts`. The finder's facts are struct script. */
void install_describe(struct fact_finder *finder, json_t *scripts);
