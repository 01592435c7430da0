/* Which removed and added files are one file that moved. */
#pragma once

#include "formats/base/arena.h"

#include <jansson.h>

/* A file whose path only one side has. */
struct stray {
    const json_t *file;
    struct bytes path;
    bool added;
    struct stray *partner;
    struct stray *next; /* with the same key, on the same side */
};

struct strays {
    LIST_OF(struct stray) list;
};

/* Sets the `partner` of both halves of each move. */
void moves_find(struct strays *removed, struct strays *added);
