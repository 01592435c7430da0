/*
 * A hash map from bytes to pointers, in an arena. A zeroed map is empty. Keys are borrowed and must
 * outlive it. The hash is seeded at random, so input cannot choose collisions; for the same reason
 * the map offers no iteration, whose order would differ from run to run.
 */
#pragma once

#include "formats/base/arena.h"

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL when absent. */
void *map_get(const struct map *map, struct bytes key);
/* Where the key's value is kept, NULL in it for a new key. Valid until the next insertion. */
void **map_slot(struct arena *arena, struct map *map, struct bytes key);
/* For a map used as a set: true if the key is new. */
bool map_add(struct arena *arena, struct map *map, struct bytes key);
