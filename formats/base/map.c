#include "formats/base/map.h"

#include "formats/base/memory.h"

#include <pthread.h>
#include <stdlib.h>

enum { FIRST_ROOM = 5, MOST_KEYS = 1 << 30 };

/* Small, so that a look-up that misses touches little memory. */
struct map_slot {
    uint32_t hash;
    uint32_t number; /* of the entry, from 1; 0 in a free slot */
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

static uint32_t hash_of(struct bytes key)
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
    return (uint32_t)mix(hash, seed[0]);
}

static struct map_slot *probe(const struct map *map, struct bytes key, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->slot_count - 1)];
        if (!slot->number ||
            (slot->hash == hash && bytes_equal(map->entries[slot->number - 1].key, key)))
            return slot;
    }
}

static void copy_slot(struct map *map, struct map_slot slot)
{
    uint32_t i = slot.hash;
    while (map->slots[i & (map->slot_count - 1)].number)
        i++;
    map->slots[i & (map->slot_count - 1)] = slot;
}

void map_reserve(struct arena *arena, struct map *map, size_t more)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (more <= map->room - map->count)
        return;
    pthread_once(&once, choose_seed);

    struct map old = *map;
    size_t room = old.count + (more > old.count ? more : old.count);
    if (room > MOST_KEYS)
        memory_exhausted();
    map->room = (uint32_t)room;
    map->entries = arena_alloc(arena, room, sizeof *map->entries);
    for (map->slot_count = 2; map->slot_count < room + (room + 1) / 2;)
        map->slot_count *= 2;
    map->slots = arena_alloc(arena, map->slot_count, sizeof *map->slots);
    if (old.count)
        memcpy(map->entries, old.entries, old.count * sizeof *old.entries);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].number)
            copy_slot(map, old.slots[i]);
}

void *map_get(const struct map *map, struct bytes key)
{
    uint32_t number = map->count ? probe(map, key, hash_of(key))->number : 0;
    return number ? map->entries[number - 1].value : NULL;
}

void **map_slot(struct arena *arena, struct map *map, struct bytes key)
{
    if (!map->room)
        map_reserve(arena, map, FIRST_ROOM);
    uint32_t hash = hash_of(key);
    struct map_slot *slot = probe(map, key, hash);
    if (!slot->number && map->count == map->room) {
        map_reserve(arena, map, 1);
        slot = probe(map, key, hash);
    }
    if (!slot->number) {
        map->entries[map->count++].key = key;
        *slot = (struct map_slot){hash, map->count};
    }
    return &map->entries[slot->number - 1].value;
}

bool map_add(struct arena *arena, struct map *map, struct bytes key)
{
    void **value = map_slot(arena, map, key);
    if (*value)
        return false;
    *value = map;
    return true;
}
