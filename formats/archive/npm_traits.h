/* What tells an npm tarball from any other tar. */
#pragma once

#include "formats/archive/entry.h"

/* Zeroed, it is ready. */
struct npm_traits {
    uint64_t entries;
    bool in_package_folder; /* the first entry is */
    bool has_manifest;
    bool has_root, many_roots;
    uint8_t root[64]; /* the start of the first entry's folder */
};

/* For each entry as npm sees it. */
void npm_traits_add(struct npm_traits *traits, const struct entry *entry);
/* `likely` says that something else, such as the name's ending, points to npm. */
bool npm_traits_match(const struct npm_traits *traits, bool likely);
