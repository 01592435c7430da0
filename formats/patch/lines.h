/* Which lines two texts have in common. */
#pragma once

#include "formats/base/arena.h"

/* A text of less than 4 GiB. A line includes its line end; only the last may lack one. */
struct lines {
    struct bytes text;
    uint32_t count;
    uint32_t *starts; /* count + 1 offsets */
    bool *kept;       /* the n-th kept line of one text equals the n-th kept line of the other */
};

struct lines lines_split(struct arena *arena, struct bytes text);
struct bytes lines_at(const struct lines *lines, uint32_t index);

/* Fills `kept` of both. Takes O(n log n) time on any input, so the result need not be minimal. */
void lines_compare(struct arena *arena, struct lines *before, struct lines *after);
