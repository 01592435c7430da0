/* Whole dependency trees: lockfiles, --deps and --installed. */
#pragma once

#include "inspect/fetch/fetch.h"

/* Judged by content, from the first few kilobytes. */
bool tree_is_lockfile(const struct source *source);
/* The report on a lockfile, for `inspect` or `verify`. NULL only for a usage error. */
json_t *tree_examine_lockfile(struct fetcher *fetcher, const struct source *source,
                              const struct options *options, struct error *error);
/* For --deps: resolves and inspects what the reported package depends on, and adds the summary. */
void tree_add_dependencies(struct fetcher *fetcher, json_t *report, const struct options *options);
