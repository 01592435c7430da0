/* One archive, from the network into a checked file. */
#pragma once

#include "inspect/fetch/batch.h"
#include "inspect/fetch/fetcher.h"

/* Embedded, as the first member, in its owner, which sets the first group of fields. */
struct download {
    struct request request; /* its url, registry and title; `status` tells a 404 afterwards */
    struct fetcher *fetcher;
    const char *integrity; /* or NULL */
    /* Called once, maybe before download_start returns. It may free or restart the download. */
    void (*done)(struct download *download);

    struct delivery result; /* all but the index, and the source's label and name */
    struct hasher *hasher;
    uint64_t written;
};

/* True, with the result filled, if a cache holds what the integrity names. */
bool download_from_cache(struct download *download, bool in_npm_too);
/* Nothing that fails the integrity is kept or handed on. */
void download_start(struct download *download);
/* Sets the URL to that of a tarball as a manifest from the request's registry gives it. */
bool download_aim(struct download *download, struct arena *arena, const char *package,
                  const char *tarball, struct error *error);
/* Labels the source name@version, and names it as `npm pack` would. `version` may be NULL. */
void download_label(struct source *source, const char *name, const char *version);
