/* From a manifest to the packages that installing it would bring. */
#pragma once

#include "inspect/fetch/batch.h"

enum resolution {
    RESOLVED,
    RESOLVED_OTHER_PLATFORM, /* optional, and its os, cpu or libc excludes this host; not followed
                              */
    UNRESOLVED_SOURCE,       /* a git, URL or file spec, which is not followed */
    UNRESOLVED_FAILED,       /* no such package or version, a bad spec, or the network */
};

struct dependency {
    enum resolution resolution;
    struct package_ref package; /* only `name` is set if it is unresolved */
    const char *spec;           /* as the first dependent wrote it, without credentials */
    const char *parent;         /* that dependent, as name@version; NULL for the root */
    const char *problem;        /* why it is unresolved, or NULL */
    const json_t *manifest;     /* the registry's abbreviated entry, or NULL */
    bool optional;              /* every path to it has an optional dependency */
};

struct dependency_tree {
    LIST_OF(struct dependency) all; /* each name@version once, nearest first, in a fixed order */
};

/*
 * Follows dependencies, optionalDependencies and the peerDependencies that are not optional,
 * without those that a package bundles. Everything lives in `arena`. False if a limit cut the tree
 * short; what was found until then is there.
 */
bool resolve_tree(struct fetcher *fetcher, struct arena *arena, const json_t *manifest,
                  struct dependency_tree *tree, struct error *error);
