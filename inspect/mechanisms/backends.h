/* Unions of string literals, and enums, that choose among sandbox mechanisms. */
#pragma once

#include "inspect/mechanisms/names.h"
#include "inspect/mechanisms/table.h"

struct backend {
    const struct mechanism *mechanism;
    struct bytes value;
    struct declared declared;
};

struct backends {
    LIST_OF(struct backend) all;
    json_t *widest; /* the values of the choice that names the most mechanisms, or NULL */
};

/* The result lives in the arena, and borrows from the report. */
struct backends backends_find(struct arena *arena, const json_t *report);
