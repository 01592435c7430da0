/* Many package tarballs at once, for lockfiles and dependency trees. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/digest.h"
#include "inspect/fetch/fetch.h"

/* A tarball that is wanted. Any string but `name` may be NULL. */
struct package_ref {
    const char *name;      /* the package's real name, not an alias */
    const char *version;   /* exact */
    const char *url;       /* without one, the configured registry is asked for name@version */
    const char *integrity; /* SRI; batch_fetch checks the strongest algorithm in it */
    bool from_registry;    /* a configured registry gave `url`, so it is followed to any host */
};

struct delivery {
    size_t index; /* of the package_ref */
    enum fetched outcome;
    struct error error; /* why, unless FETCHED_OK */
    /* The rest is for FETCHED_OK. */
    struct source source; /* labelled name@version; at offset 0 */
    struct digest digest; /* of its bytes: by the integrity's algorithm, otherwise SHA-512 */
    bool checked;         /* `digest` matches the integrity; false if there was no usable one */
    bool on_registry;     /* its URL is foreign, and these bytes are the registry's name@version */
};

/*
 * Calls `deliver` once for each package, in no fixed order, on the calling thread. It must close
 * `delivery->source` whatever the outcome, and may copy the struct to do so later. It may block
 * and start workers, but not call the fetcher. About 40 descriptors are open at most, beside those
 * that it keeps. Shows progress on a terminal.
 *
 * A foreign URL is never contacted unless --allow-host names its host. If the entry has an
 * integrity, the same bytes are sought in the caches and as name@version on the configured
 * registry; if they are not there, the outcome is FETCHED_FAILED.
 */
void batch_fetch(struct fetcher *fetcher, const struct package_ref *packages, size_t count,
                 void (*deliver)(void *context, struct delivery *delivery), void *context);

/* True unless `url` is http(s) on the origin of a configured registry or of the default one. */
bool batch_is_foreign(struct fetcher *fetcher, const char *url);
