/* bun.lock: JSON with comments and trailing commas, whose packages are tuples. */
#include "formats/lockfile/reader.h"

#include <ctype.h>

/* The size of the comment that `text` starts with, or 0. */
static size_t comment_size(struct bytes text)
{
    if (bytes_starts(text, BYTES("//")))
        return bytes_until(text, '\n').size;
    if (!bytes_starts(text, BYTES("/*")))
        return 0;
    size_t end = bytes_find(bytes_from(text, 2), BYTES("*/"));
    return end == BYTES_NOT_FOUND ? text.size : end + 4;
}

/* Blanks what JSON lacks, so that an error's line and column stay true. */
static struct bytes plain_json(struct arena *arena, struct bytes text)
{
    char *json = arena_string(arena, text);
    char *comma = NULL;
    for (size_t at = 0; at < text.size; at++) {
        for (size_t end = at + comment_size(bytes_from(text, at)), i = at; i < end; at = i++)
            json[i] = json[i] == '\n' ? '\n' : ' ';
        if (isspace((uint8_t)json[at]))
            continue;
        if (comma && (json[at] == '}' || json[at] == ']'))
            *comma = ' ';
        comma = json[at] == ',' ? json + at : NULL;
        if (json[at] == '"')
            for (at++; at < text.size && json[at] != '"'; at++)
                at += json[at] == '\\';
    }
    return bytes_of(json, text.size);
}

/* [id, URL or "", details, integrity] from a registry; otherwise [id, details, integrity?]. */
static bool read_tuple(struct lock *lock, const json_t *tuple)
{
    struct bytes id = doc_bytes(json_array_get(tuple, 0));
    struct lock_entry entry = {.name = spec_take_name(&id)};
    if (!id.size)
        return error_set(lock->error, "it is not a list that starts with name@version");
    if (bytes_is(id, "root:"))
        return true;
    lock_pin(&entry, id);
    if (!entry.source)
        lock_resolve(&entry, doc_bytes(json_array_get(tuple, 1)));
    struct bytes integrity =
        doc_bytes(json_array_get(tuple, json_is_string(json_array_get(tuple, 1)) ? 3 : 2));
    if (bytes_starts(integrity, BYTES("sha")))
        entry.integrity = integrity;
    return lock_add(lock, &entry);
}

bool lock_read_bun(struct lock *lock, struct bytes text)
{
    lock->format = "bun-lock";
    json_t *root = doc_adopt(&lock->arena, doc_parse(plain_json(&lock->arena, text),
                                                     JSON_DECODE_INT_AS_REAL, lock->error));
    json_t *packages;
    if (!root || !lock_object(lock, root, "packages", &packages))
        return false;
    if (!json_object_get(root, "lockfileVersion"))
        return error_set(lock->error, "it has no \"lockfileVersion\"");
    const char *key;
    json_t *tuple;
    json_object_foreach (packages, key, tuple)
        if (!read_tuple(lock, tuple))
            return error_prefix(lock->error, "%.200s", key);
    return true;
}
