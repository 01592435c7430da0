/* What a dependency or a command line asks npm for. */
#pragma once

#include "formats/npm/semver.h"

enum spec_kind {
    SPEC_INVALID,
    SPEC_VERSION,
    SPEC_RANGE,
    SPEC_TAG,
    SPEC_GIT,
    SPEC_URL,
    SPEC_FILE,
};

struct spec {
    enum spec_kind kind;
    const char *name;          /* for an alias, the package that it stands for */
    const char *wanted;        /* what follows the name; "*" if nothing does */
    struct semver version;     /* for SPEC_VERSION */
    struct semver_range range; /* for SPEC_VERSION and SPEC_RANGE */
};

/* One entry of a `dependencies` object. The result lives in `arena`. */
struct spec spec_of_dependency(struct arena *arena, struct bytes name, struct bytes wanted);
/* "name", "@scope/name@^1", "alias@npm:name@next". */
struct spec spec_parse(struct arena *arena, struct bytes text);

bool spec_is_registry(const struct spec *spec);
/* True for every name that a registry may hold, old ones too. Such a name is safe in a URL. */
bool spec_is_name(struct bytes name);
/* "@scope", or empty. */
struct bytes spec_scope(struct bytes name);
/* Takes the name and its "@" off "name@wanted". */
struct bytes spec_take_name(struct bytes *text);
/* Whether npm takes a path for a tarball rather than a folder. */
bool spec_names_tarball(struct bytes path);
