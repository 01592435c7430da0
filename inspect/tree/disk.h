/* What is in a project's node_modules folders, hashed in a confined worker. */
#pragma once

#include "formats/base/error.h"
#include "inspect/cli/options.h"

#include <jansson.h>

/*
 * Adds what is in the folder `path` to `disk`, with `prefix` and a slash before each name. A file's
 * value is its SHA-256, a symbolic link's is {link: target}, and anything else's is null. False if
 * any part could not be read.
 */
bool disk_read(json_t *disk, const char *path, const char *prefix, const struct options *options,
               struct error *error);
