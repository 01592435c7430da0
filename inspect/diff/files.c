/* Files added, removed, changed and moved. */
#include "formats/base/memory.h"
#include "inspect/diff/sections.h"

#include <sys/stat.h>

/* A file whose path only one side has. */
struct stray {
    const json_t *file;
    struct bytes path;
    struct stray *partner;
    struct stray *next; /* with the same key, on the same side */
};

struct strays {
    LIST_OF(struct stray) list;
};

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

/* Surest first; an empty key pairs nothing. A `guess` pairs two files only if no other has that
 * key. */
static const struct {
    struct bytes (*key)(struct arena *arena, const struct stray *stray);
    bool guess;
} likenesses[] = {
    {content_and_place, false}, {content_and_name, false},    {content, false},
    {path_below_top, true},     {path_without_numbers, true}, {base_name, true},
};

static struct group *group_of(struct arena *arena, struct map *groups, struct bytes key)
{
    void **slot = map_slot(arena, groups, key);
    if (!*slot)
        *slot = ARENA_NEW(arena, struct group);
    return *slot;
}

static void pair_group(struct group *group, bool guess)
{
    struct stray *removed = group->removed;
    struct stray *added = group->added;
    *group = (struct group){0};
    if (guess && removed && added &&
        (removed->next || added->next ||
         !json_equal(doc_at(removed->file, "kind"), doc_at(added->file, "kind"))))
        return;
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
        pair_group(touched.items[i], likenesses[likeness].guess);
    arena_free(&arena);
}

static bool same_bytes(const json_t *a, const json_t *b)
{
    return json_equal(doc_at(a, "sha256"), doc_at(b, "sha256"));
}

/* Other bits follow the umask of whoever packed or unpacked the file. */
static void compare_modes(json_t *files, const json_t *before, const json_t *after)
{
    json_int_t flipped = doc_integer(before, "mode") ^ doc_integer(after, "mode");
    if (flipped & (S_IXUSR | S_ISUID | S_ISGID))
        delta_value(doc_array(files, "modes"), delta_field(after, "path"), doc_at(before, "mode"),
                    doc_at(after, "mode"));
}

static void list_moves(struct comparison *comparison, json_t *files, const struct strays *added)
{
    for (size_t i = 0; i < added->list.count; i++) {
        const struct stray *to = &added->list.items[i];
        const struct stray *from = to->partner;
        bool edited = !from || !same_bytes(from->file, to->file);
        if (edited)
            map_add(&comparison->arena, &comparison->edited, to->path);
        if (!from)
            continue;
        *map_slot(&comparison->arena, &comparison->moved_to, from->path) = doc_at(to->file, "path");
        json_array_append_new(doc_array(files, "moved"),
                              json_pack("{s:o, s:o, s:b}", "from", doc_string(from->path), "to",
                                        doc_string(to->path), "changed", edited));
        compare_modes(files, from->file, to->file);
    }
}

static void compare_links(struct comparison *comparison, json_t *changes)
{
    struct pairs links = delta_pairs(&comparison->arena, doc_at(comparison->before, "links"),
                                     doc_at(comparison->after, "links"), DELTA_BY("path"));
    for (const struct pair *link = links.items; link < links.items + links.count; link++)
        delta_value(changes, link->key, doc_at(link->before, "target"),
                    doc_at(link->after, "target"));
}

void diff_files(struct comparison *comparison)
{
    struct arena *arena = &comparison->arena;
    json_t *files = json_pack("{s:[], s:[], s:[], s:[], s:[], s:[]}", "added", "removed", "changed",
                              "moved", "modes", "links");
    json_object_set_new(comparison->out, "files", files);
    struct strays removed = {0};
    struct strays added = {0};
    size_t unchanged = 0;
    struct pairs pairs = delta_pairs(arena, doc_at(comparison->before, "files"),
                                     doc_at(comparison->after, "files"), DELTA_BY("path"));
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        if (!pair->before || !pair->after) {
            struct strays *side = pair->after ? &added : &removed;
            *LIST_PUSH(arena, &side->list) =
                (struct stray){pair->after ? pair->after : pair->before, pair->key};
            json_array_append_new(doc_at(files, pair->after ? "added" : "removed"),
                                  doc_string(pair->key));
            continue;
        }
        compare_modes(files, pair->before, pair->after);
        if (same_bytes(pair->before, pair->after)) {
            unchanged++;
        } else {
            map_add(arena, &comparison->edited, pair->key);
            json_array_append_new(doc_at(files, "changed"), doc_string(pair->key));
        }
    }
    doc_set_integer(files, "unchanged", unchanged);
    for (size_t i = 0; i < COUNT_OF(likenesses); i++)
        pair_by(i, &removed, &added);
    list_moves(comparison, files, &added);
    compare_links(comparison, doc_at(files, "links"));
}

struct bytes diff_path_now(struct comparison *comparison, struct bytes path)
{
    const json_t *moved = map_get(&comparison->moved_to, path);
    if (moved)
        return doc_bytes(moved);
    struct bytes outer = bytes_first(path, bytes_find(path, BYTES("!/")));
    moved = map_get(&comparison->moved_to, outer);
    return moved
               ? bytes_str(arena_printf(&comparison->arena, "%.*s%.*s", BYTES_ARG(doc_bytes(moved)),
                                        BYTES_ARG(bytes_from(path, outer.size))))
               : path;
}
