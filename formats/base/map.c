#include "formats/base/map.h"

#include <pthread.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

struct map_slot {
    struct bytes key;
    uint64_t hash; /* never 0 in a slot that is in use */
    void *value;
};

static uint64_t seed[2];

static void choose_seed(void)
{
    arc4random_buf(seed, sizeof seed);
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t load(struct bytes key, size_t offset, size_t size)
{
    uint64_t word = 0;
    if (size == sizeof word)
        memcpy(&word, key.data + offset, sizeof word);
    else
        for (size_t i = 0; i < size; i++)
            word = word << 8 | key.data[offset + i];
    return word;
}

static uint64_t hash_of(struct bytes key)
{
    uint64_t hash = mix(seed[0] ^ key.size, seed[1]);
    size_t at = 0;
    for (; at + 16 < key.size; at += 16)
        hash = mix(load(key, at, 8) ^ seed[1], load(key, at + 8, 8) ^ hash);
    /* The rest is two loads that may overlap each other, or what came before. */
    if (key.size >= 8)
        hash = mix(load(key, key.size > 16 ? key.size - 16 : 0, 8) ^ seed[1],
                   load(key, key.size - 8, 8) ^ hash);
    else if (key.size)
        hash = mix(load(key, 0, key.size) ^ seed[1], hash);
    return mix(hash, seed[0]) | (uint64_t)1 << 63;
}

static struct map_slot *probe(const struct map *map, struct bytes key, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->hash || (slot->hash == hash && bytes_equal(slot->key, key)))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_seed);

    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->slots = arena_alloc(arena, map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].hash)
            *probe(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void *map_get(const struct map *map, struct bytes key)
{
    return map->count ? probe(map, key, hash_of(key))->value : NULL;
}

void **map_slot(struct arena *arena, struct map *map, struct bytes key)
{
    if (map->count * 8 >= map->capacity * 5)
        grow(arena, map);
    uint64_t hash = hash_of(key);
    struct map_slot *slot = probe(map, key, hash);
    if (!slot->hash) {
        *slot = (struct map_slot){key, hash, NULL};
        map->count++;
    }
    return &slot->value;
}

bool map_add(struct arena *arena, struct map *map, struct bytes key)
{
    void **value = map_slot(arena, map, key);
    if (*value)
        return false;
    *value = map;
    return true;
}
