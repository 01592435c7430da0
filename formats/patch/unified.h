/* Unified diffs with git's extended headers, which both `git apply` and `patch -p1` accept. */
#pragma once

#include "formats/base/buffer.h"

struct unified_file {
    const char *path; /* NULL on the side where the file does not exist */
    bool executable;
    struct bytes text; /* less than 4 GiB */
};

/* Appends what turns `before` into `after`: nothing if path, mode and text are all the same. */
void unified_write(struct buffer *out, const struct unified_file *before,
                   const struct unified_file *after);
/* Appends `prefix` and `path`, in C quotes unless they are plain ASCII without spaces. */
void unified_path(struct buffer *out, const char *prefix, const char *path);
