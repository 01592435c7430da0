/* Files added, removed, changed and moved. */
#include "inspect/diff/moves.h"
#include "inspect/diff/sections.h"

#include <sys/stat.h>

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
            *LIST_PUSH(arena, &side->list) = (struct stray){
                pair->after ? pair->after : pair->before, pair->key, pair->after != NULL};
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
    moves_find(&removed, &added);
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
