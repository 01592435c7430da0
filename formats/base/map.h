/*
 * A hash map from bytes to pointers, in an arena. A zeroed map is empty. Keys are borrowed and must
 * outlive it. The hash is seeded at random, so input cannot choose collisions.
 */
#pragma once

#include "formats/base/arena.h"

struct map_entry {
    struct bytes key;
    void *value;
};

struct map {
    struct map_entry *entries; /* in the order in which they came */
    struct map_slot *slots;
    uint32_t count, room, slot_count;
};

/* Makes room for `more` keys at once, where their number is known. */
void map_reserve(struct arena *arena, struct map *map, size_t more);
/* NULL when absent. */
void *map_get(const struct map *map, struct bytes key);
/* Where the key's value is kept, NULL in it for a new key. Valid until the next insertion. */
void **map_slot(struct arena *arena, struct map *map, struct bytes key);
/* For a map used as a set: true if the key is new. */
bool map_add(struct arena *arena, struct map *map, struct bytes key);
