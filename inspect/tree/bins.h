/* The links that npm makes in each node_modules/.bin. Paths start at the project's folder. */
#pragma once

#include "formats/base/map.h"

#include <jansson.h>

struct command_link {
    const char *link, *file;
};

struct bins {
    struct arena *arena;
    LIST_OF(struct command_link) commands;
    struct map declared; /* "link\ntarget" */
};

/* Adds the `bins` of a package that is installed in `folder`. */
void bins_add(struct bins *bins, const char *folder, const json_t *package);
/* Whether npm would make this link, with this very text as its target. */
bool bins_declare(struct bins *bins, const char *link, const char *target);
/* True if the link is gone, so that a command of its name in a .bin further out runs instead. */
bool bins_is_supplanted(struct bins *bins, const struct command_link *command,
                        const json_t *entries);
