/* What evidence.c keeps in a member's facts[ANALYSIS_MECHANISMS]. */
#pragma once

#include "formats/base/arena.h"
#include "inspect/mechanisms/table.h"

/* The first occurrence of a sign, or else of a weakening string, in one member. */
struct hit {
    const struct mechanism *mechanism;
    const struct sign *sign;
    const struct weakening_string *weakening;
    unsigned hosts;    /* where the member can run */
    const char *type;  /* as in the report */
    const char *value; /* as the member spells it */
    const char *unit;  /* "line", "offset" or NULL */
    uint64_t place;
};

/* In the order in which they were found. */
const struct hit *hits_of(const void *facts, size_t *count);
