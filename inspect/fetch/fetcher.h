/* The fetcher's insides, for this folder only. */
#pragma once

#include "inspect/fetch/cache.h"
#include "inspect/fetch/fetch.h"
#include "inspect/fetch/http.h"

struct fetcher {
    const struct options *options;
    struct http *http;
    /* These are set by fetcher_prepare. */
    bool prepared, usable;
    struct error problem;
    struct config config;
    struct cache cache;
    struct map fresh; /* the keys of the records that this run has had from the server */
};

/* Reads the configuration, once. Needed before any use of `config`, `cache` or `http`. */
bool fetcher_prepare(struct fetcher *fetcher, struct error *error);
