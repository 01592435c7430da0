/* Puts the members in order, and finds them and their facts again. */
#include "inspect/scan/state.h"

#include <stdlib.h>

/* A member with its path at hand: the members themselves are spread too widely for the cache. */
struct place {
    const char *path;
    struct member *member;
    unsigned noted; /* ANALYSIS_BITs */
};

static int compare_places(const void *a, const void *b)
{
    return strcmp((*(struct place *const *)a)->path, (*(struct place *const *)b)->path);
}

void scan_sort_members(struct scan *scan)
{
    struct arena scratch = {0};
    size_t count = scan->members.count;
    struct place *places = arena_alloc(&scratch, count, sizeof *places);
    struct place **order = arena_alloc(&scratch, count, sizeof(struct place *));
    for (size_t i = 0; i < count; i++) {
        struct member *member = scan->members.items[i];
        *(order[i] = &places[i]) = (struct place){member->path, member};
        for (enum analysis analysis = 0; analysis < ANALYSIS_COUNT; analysis++)
            places[i].noted |= (unsigned)(member->facts[analysis] || !member->visited) << analysis;
    }
    arena_sort(order, count, sizeof(struct place *), compare_places);
    for (size_t i = 0; i < count; i++) {
        scan->members.items[i] = order[i]->member;
        for (unsigned rest = order[i]->noted; rest; rest &= rest - 1)
            *LIST_PUSH(&scan->arena, &scan->noted[__builtin_ctz(rest)]) = order[i]->member;
    }
    arena_free(&scratch);
}

static int compare_with_member(const void *path, const void *member)
{
    return bytes_compare(*(const struct bytes *)path,
                         bytes_str((*(struct member *const *)member)->path));
}

struct member *scan_member(const struct scan *scan, struct bytes path)
{
    struct member **found = scan->members.count
                                ? bsearch(&path, scan->members.items, scan->members.count,
                                          sizeof(struct member *), compare_with_member)
                                : NULL;
    return found ? *found : NULL;
}

static struct map *index_facts(struct scan *scan, enum analysis analysis)
{
    struct map *index = ARENA_NEW(&scan->arena, struct map);
    for (size_t i = 0; i < scan->noted[analysis].count; i++) {
        const struct member *member = scan->noted[analysis].items[i];
        if (member->visited)
            *map_slot(&scan->arena, index, digest_bytes(&member->sha256)) = member->facts[analysis];
    }
    return index;
}

void *scan_facts(struct scan *scan, const struct member *member, enum analysis analysis)
{
    if (member->visited)
        return member->facts[analysis];
    struct map **index = &scan->state->facts_by_digest[analysis];
    if (!*index)
        *index = index_facts(scan, analysis);
    return map_get(*index, digest_bytes(&member->sha256));
}
