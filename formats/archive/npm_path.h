/* Where npm puts an entry, by the rules of pacote and node-tar. */
#pragma once

#include "formats/archive/entry.h"
#include "formats/base/buffer.h"

struct npm_destination {
    const char *dropped; /* why npm does not write the entry, or NULL */
    bool escapes;        /* another tool would write it outside the package */
};

/* Appends the path below the package's root, as far as there is one, to `out`. */
struct npm_destination npm_path_of(struct buffer *out, const struct entry *entry);
/* True if on Windows or macOS this name in a tarball is the package's own package.json. */
bool npm_path_is_manifest_anywhere(struct bytes path);
/* The mode of the installed file under the usual umask, 022. */
unsigned npm_installed_mode(unsigned mode);
