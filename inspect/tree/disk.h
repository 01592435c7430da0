/* What is in a project's node_modules folders, hashed in a confined worker. */
#pragma once

#include "formats/base/error.h"
#include "formats/base/map.h"
#include "inspect/cli/options.h"

#include <jansson.h>

struct disk {
    struct arena *arena;
    const struct options *options;
    const char *modules, *project; /* the user's node_modules, and the folder around it */
    /*
     * By path from the project's folder. A file's value is its SHA-256, a symbolic link's is
     * {link: target}, and anything else's is null.
     */
    json_t *entries;
    struct map visited;
};

/* Reads the node_modules that --installed names or holds. False if any part could not be read. */
bool disk_read(struct disk *disk, struct arena *arena, const struct options *options,
               struct error *error);
/* Adds each node_modules that Node.js searches from a workspace inside the project. */
bool disk_read_around(struct disk *disk, struct bytes folder, struct error *error);
/* Where to open a path from the project's folder. */
const char *disk_path(const struct disk *disk, const char *path);
/* The node_modules folder that holds the package at `path`. */
struct bytes disk_modules_around(struct bytes path);
