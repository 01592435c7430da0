/* From what the user typed to an open source. */
#pragma once

#include "inspect/cli/options.h"
#include "inspect/fetch/source.h"

enum fetched {
    FETCHED_OK,
    FETCHED_MISMATCH, /* the bytes do not have the promised digest; nothing is kept */
    FETCHED_FAILED,
};

/* Costs nothing until the network or the cache is needed. `options` must outlive it. */
struct fetcher *fetcher_new(const struct options *options);
void fetcher_free(struct fetcher *fetcher);

/* Whatever the outcome, `source` has its label and must be closed. */
enum fetched fetch_target(struct fetcher *fetcher, const char *target, struct source *source,
                          struct error *error);

/*
 * A JSON document from the registry that `source` came from. Of a whole URL only the path is used.
 * Kept in the cache for --offline. NULL if the registry does not offer it.
 */
json_t *fetch_registry_document(struct fetcher *fetcher, const struct source *source,
                                const char *path, struct error *error);
