/*
 * The stages that lockfiles and --deps share. Both start as a JSON array of packages, which each
 * stage adds to and which becomes the report's `packages`.
 */
#pragma once

#include "formats/base/doc.h"
#include "inspect/fetch/batch.h"
#include "inspect/model/report.h"

enum tree_rule {
    TREE_UNREADABLE,
    TREE_INTEGRITY_MISMATCH,
    TREE_WRONG_PACKAGE,
    TREE_UNAVAILABLE,
    TREE_NO_INTEGRITY,
    TREE_WEAK_INTEGRITY,
    TREE_FOREIGN_HOST,
    TREE_MIRROR_HOST,
    TREE_SHADOWED,
    TREE_GIT_SOURCE,
    TREE_OUTSIDE_LINK,
    TREE_UNDECLARED_ALIAS,
    TREE_ANNOUNCED_SCRIPT,
    TREE_INSTALLED_CHANGED,
    TREE_INSTALLED_MISSING,
    TREE_INSTALLED_EXTRA,
    TREE_RULE_COUNT
};

/* One package, and what was learnt about its tarball. */
struct node {
    json_t *package;
    const char *id; /* name@version */
    enum fetched outcome;
    const char *problem; /* why it was not fetched, or not read */
    bool checked, weak;  /* it matched its integrity; that was SHA-1 */
    bool on_registry;    /* its URL is foreign, and the registry's name@version has its bytes */
    json_t *contents;    /* what its worker gave (tarball.h), or NULL */
};

struct survey {
    struct arena arena;
    struct fetcher *fetcher;
    const struct options *options;
    json_t *report;
    const char *format; /* of the lockfile; NULL for a resolved tree */
    const char *folder; /* where the lockfile is; NULL unless it is a local file */
    LIST_OF(struct node) nodes;
};

static inline bool survey_inspects(const struct survey *survey)
{
    return survey->options->command == COMMAND_INSPECT;
}

static inline bool survey_is_npm(const struct survey *survey)
{
    return survey->format && strcmp(survey->format, "package-lock") == 0;
}

static inline bool survey_is_berry(const struct survey *survey)
{
    return survey->format && strcmp(survey->format, "yarn-berry-lock") == 0;
}

/* Fetches, reads and judges `packages`, and adds them, a check and findings to the report. */
void survey_run(struct survey *survey, json_t *packages);
/* Its first step: fills in each node. Packages that already have a `status` are left out. */
void survey_gather(struct survey *survey);
/* Its last step: findings on how the entries are written, whatever their tarballs hold. */
void survey_flag_entries(struct survey *survey);
/* For --installed, after survey_run. */
void survey_compare_installed(struct survey *survey);

/* A finding about one package. `path` may be NULL. */
json_t *survey_finding(struct survey *survey, const struct node *node, enum tree_rule rule,
                       const char *path, const char *message);
