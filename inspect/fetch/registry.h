/* Packuments, from a registry or from the cache. */
#pragma once

#include "formats/npm/packument.h"
#include "inspect/fetch/fetcher.h"

/* All of it ends with the callback. */
struct lookup {
    struct arena *arena;
    const struct packument *packument; /* NULL on failure */
    struct error error;
    const struct packument_release *release; /* what registry_choose last chose */
};

/*
 * `name` must pass spec_is_name. The full form has publish times and scripts, and shows progress.
 * `done` is called once, now or from http_wait; it may submit a request but not wait.
 */
void registry_lookup(struct fetcher *fetcher, const char *name, bool full,
                     void (*done)(void *context, struct lookup *lookup), void *context);
/* A new reference to the entry that `spec` asks for, or NULL with the lookup's error set. */
json_t *registry_choose(struct lookup *lookup, const struct spec *spec);
