/*
 * The entry points of the analyses. A `prepare` runs before confinement and loads what the worker
 * cannot open; what it leaves in `*prepared` lives in `arena`. False is a usage error.
 */
#pragma once

#include "inspect/fetch/fetch.h"
#include "inspect/scan/scan.h"

struct preparation {
    const struct options *options;
    struct fetcher *fetcher;
    const struct source *source;
    struct arena *arena;
};

struct analysis_steps {
    bool (*prepare)(const struct preparation *preparation, const void **prepared,
                    struct error *error);
    void (*visit)(struct visit *visit);
    void (*finish)(struct scan *scan);
    /*
     * Given only the first KIND_HEAD_SIZE bytes or more of a KIND_TEXT member: true if `visit`
     * would do nothing with the whole. A large text that all analyses ignore is not held in memory.
     */
    bool (*ignores_text)(const struct visit *head);
};

/* Any step may be NULL. */
extern const struct analysis_steps files_analysis, package_analysis, natives_analysis, api_analysis,
    scripts_analysis, mechanisms_analysis, lists_analysis, checks_analysis;

const struct analysis_steps *analysis_steps(enum analysis analysis);
