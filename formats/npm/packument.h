/*
 * A registry's document about one package. These reach tens of megabytes, of which one version
 * matters, so the text is only skimmed and a version's entry is parsed when it is asked for.
 */
#pragma once

#include "formats/base/error.h"
#include "formats/npm/spec.h"

#include <jansson.h>

struct packument_release {
    const char *name; /* the version as the registry spells it */
    struct semver version;
    struct bytes entry; /* JSON text */
};

struct packument {
    LIST_OF(struct packument_release) releases; /* highest first */
    struct bytes tags, times;                   /* JSON text */
};

/* The result borrows from `text`, and the functions below may add to `arena`. */
bool packument_read(struct arena *arena, struct bytes text, struct packument *packument,
                    struct error *error);
/* The version that npm would choose, except that `engines` is not weighed. NULL if none fits. */
const struct packument_release *packument_pick(struct arena *arena,
                                               const struct packument *packument,
                                               const struct spec *spec, struct error *error);
/* A new reference to an object, or NULL. */
json_t *packument_manifest(const struct packument_release *release, struct error *error);
/* When it was published, or NULL. */
const char *packument_time(struct arena *arena, const struct packument *packument,
                           const struct packument_release *release);
/* The SRI that a manifest promises for its tarball, from `integrity` or else `shasum`; or NULL. */
const char *packument_integrity(struct arena *arena, const json_t *manifest);
