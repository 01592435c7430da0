#include "inspect/diff/moves.h"

#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "inspect/diff/delta.h"

/* The strays of both sides that share a key. */
struct group {
    struct stray *removed, *added;
};

static struct bytes base_name(struct arena *arena, const struct stray *stray)
{
    (void)arena;
    return bytes_after_last(stray->path, '/');
}

/* Empty files are all alike, so that says nothing. */
static struct bytes content(struct arena *arena, const struct stray *stray)
{
    (void)arena;
    return doc_integer(stray->file, "size") ? delta_field(stray->file, "sha256") : BYTES("");
}

static struct bytes with_content(struct arena *arena, const struct stray *stray, struct bytes name)
{
    if (!name.size)
        return name;
    return bytes_str(arena_printf(arena, "%.*s %.*s", BYTES_ARG(delta_field(stray->file, "sha256")),
                                  BYTES_ARG(name)));
}

static struct bytes content_and_name(struct arena *arena, const struct stray *stray)
{
    return with_content(arena, stray, base_name(arena, stray));
}

/* "sdk-1.9/lib/libx.so.1.9" and "sdk-1.10/lib/libx.so.1.10" are one file. */
static struct bytes path_without_numbers(struct arena *arena, const struct stray *stray)
{
    return delta_without_numbers(arena, stray->path);
}

static struct bytes path_below_top(struct arena *arena, const struct stray *stray)
{
    (void)arena;
    struct bytes rest = stray->path;
    struct bytes top;
    bytes_split(&rest, '/', &top);
    return rest;
}

static struct bytes content_and_place(struct arena *arena, const struct stray *stray)
{
    return with_content(arena, stray, path_below_top(arena, stray));
}

/* "policy.js" became "policy/files.js". */
static struct bytes stem_or_folder(struct arena *arena, const struct stray *stray)
{
    struct bytes name = base_name(arena, stray);
    if (!stray->added || name.size == stray->path.size)
        return stray->added ? BYTES("") : name;
    struct bytes folder = bytes_first(stray->path, stray->path.size - name.size - 1);
    return bytes_str(arena_printf(arena, "%.*s%.*s", BYTES_ARG(bytes_after_last(folder, '/')),
                                  BYTES_ARG(bytes_from(name, bytes_until(name, '.').size))));
}

/* What more it takes for files with one key to be one file. */
enum proviso {
    ALWAYS,
    ALONE_OR_CLOSE, /* no other file has the key, or as below */
    CLOSE,          /* the one old file is closest in size to this new one, within a quarter */
};

/* Surest first; an empty key pairs nothing. */
static const struct {
    struct bytes (*key)(struct arena *arena, const struct stray *stray);
    enum proviso proviso;
} likenesses[] = {
    {content_and_place, ALWAYS},
    {content_and_name, ALWAYS},
    {content, ALWAYS},
    {path_below_top, ALONE_OR_CLOSE},
    {path_without_numbers, ALONE_OR_CLOSE},
    {base_name, ALONE_OR_CLOSE},
    {stem_or_folder, CLOSE},
};

static struct group *group_of(struct arena *arena, struct map *groups, struct bytes key)
{
    void **slot = map_slot(arena, groups, key);
    if (!*slot)
        *slot = ARENA_NEW(arena, struct group);
    return *slot;
}

static struct stray *closest_in_size(const struct stray *removed, struct stray *added)
{
    uint64_t size = (uint64_t)doc_integer(removed->file, "size");
    uint64_t least = size / 4;
    struct stray *closest = NULL;
    for (; added; added = added->next) {
        uint64_t other = (uint64_t)doc_integer(added->file, "size");
        uint64_t gap = other > size ? other - size : size - other;
        if (gap < least) {
            least = gap;
            closest = added;
        }
    }
    return closest;
}

static void pair_group(struct group *group, enum proviso proviso)
{
    struct stray *removed = group->removed;
    struct stray *added = group->added;
    *group = (struct group){0};
    if (proviso != ALWAYS && removed && added) {
        if (proviso == CLOSE || added->next)
            added = closest_in_size(removed, added);
        if (!added || removed->next ||
            !json_equal(doc_at(removed->file, "kind"), doc_at(added->file, "kind")))
            return;
    }
    for (; removed && added; removed = removed->next, added = added->next) {
        removed->partner = added;
        added->partner = removed;
    }
}

static void pair_by(size_t likeness, struct strays *removed, struct strays *added)
{
    struct arena arena = {0};
    struct map groups = {0};
    LIST_OF(struct group *) touched = {0};
    for (struct strays *side = removed; side; side = side == removed ? added : NULL) {
        for (size_t i = side->list.count; i-- > 0;) {
            struct stray *stray = &side->list.items[i];
            struct bytes key = stray->partner ? BYTES("") : likenesses[likeness].key(&arena, stray);
            if (!key.size)
                continue;
            struct group *group = *LIST_PUSH(&arena, &touched) = group_of(&arena, &groups, key);
            struct stray **first = side == removed ? &group->removed : &group->added;
            stray->next = *first;
            *first = stray;
        }
    }
    for (size_t i = 0; i < touched.count; i++)
        pair_group(touched.items[i], likenesses[likeness].proviso);
    arena_free(&arena);
}

void moves_find(struct strays *removed, struct strays *added)
{
    for (size_t i = 0; i < COUNT_OF(likenesses); i++)
        pair_by(i, removed, added);
}
