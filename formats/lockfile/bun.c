/* bun.lock: JSON with comments and trailing commas, whose packages are tuples. */
#include "formats/base/limits.h"
#include "formats/base/sri.h"
#include "formats/lockfile/reader.h"

#include <ctype.h>

/* As in JavaScript. */
static bool starts_with_line_end(struct bytes text)
{
    return !text.size || text.data[0] == '\n' || text.data[0] == '\r' ||
           bytes_starts(text, BYTES("\u2028")) || bytes_starts(text, BYTES("\u2029"));
}

/* The size of the comment that `text` starts with, or 0. */
static size_t comment_size(struct bytes text)
{
    if (bytes_starts(text, BYTES("//"))) {
        size_t size = 0;
        while (!starts_with_line_end(bytes_from(text, size)))
            size++;
        return size;
    }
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

/* Bun checks nothing at all unless the integrity is one digest in standard base64. */
static bool is_enforced(struct bytes integrity)
{
    struct bytes rest = integrity;
    struct digest digest;
    if (!sri_next(&rest, &digest))
        return false;
    struct buffer usual = {0};
    sri_format(&usual, &digest);
    bool same = bytes_equal(integrity, buffer_bytes(&usual)) ||
                bytes_equal(integrity, bytes_until(buffer_bytes(&usual), '='));
    buffer_free(&usual);
    return same;
}

/* A key is the names of the packages around it and then its own, joined by slashes. */
static struct bytes installed_name(struct bytes key)
{
    size_t size = bytes_after_last(key, '/').size;
    struct bytes before =
        bytes_after_last(bytes_first(key, key.size - size - (size < key.size)), '/');
    return bytes_from(key,
                      key.size - size - (bytes_starts(before, BYTES("@")) ? before.size + 1 : 0));
}

/* Bun sets the whole lockfile aside if an entry that is needed is missing. */
static bool add_unlocked(struct lock *lock, const json_t *packages, struct bytes key,
                         const json_t *needs)
{
    const char *name;
    json_t *spec;
    if (!limit_allows(LIMIT_NAME, key.size, lock->error))
        return false;
    json_object_foreach ((json_t *)needs, name, spec)
        if (!lock_find_dependency(packages, key, "", name) &&
            !lock_add_unlocked(lock, bytes_str(name)))
            return false;
    return true;
}

/* A tuple is [id, URL or "", details, integrity] from a registry, or [id, details, integrity?]. */
static size_t details_index(const json_t *tuple)
{
    return json_is_string(json_array_get(tuple, 1)) ? 2 : 1;
}

static bool read_tuple(struct lock *lock, struct bytes key, const json_t *tuple,
                       const struct map *declared)
{
    struct bytes id = doc_bytes(json_array_get(tuple, 0));
    struct lock_entry entry = {.name = spec_take_name(&id)};
    if (!id.size)
        return error_set(lock->error, "it is not a list that starts with name@version");
    if (bytes_is(id, "root:"))
        return true;
    lock_pin(&entry, id);
    /* Bun writes a tarball's path bare, which npm would take for a repository's short name. */
    if (entry.source && spec_names_tarball(id) && !bytes_contains(id, BYTES(":")))
        entry.source = "file";
    if (!entry.source)
        lock_resolve_tarball(&entry, doc_bytes(json_array_get(tuple, 1)));
    struct bytes integrity = doc_bytes(json_array_get(tuple, details_index(tuple) + 1));
    if (is_enforced(integrity))
        entry.integrity = integrity;
    lock_check_alias(lock, declared, installed_name(key), &entry);
    return lock_add(lock, &entry);
}

static bool read_packages(struct lock *lock, json_t *workspaces, json_t *packages)
{
    struct map declared = {0};
    const char *key;
    json_t *item;
    json_object_foreach (workspaces, key, item) {
        struct bytes name = *key ? doc_bytes(doc_at(item, "name")) : BYTES("");
        lock_note_aliases(lock, item, &declared);
        if (!add_unlocked(lock, packages, name, doc_at(item, "dependencies")) ||
            !add_unlocked(lock, packages, name, doc_at(item, "devDependencies")))
            return error_prefix(lock->error, "workspace %.200s", key);
    }
    json_object_foreach (packages, key, item)
        lock_note_aliases(lock, json_array_get(item, details_index(item)), &declared);
    json_object_foreach (packages, key, item)
        if (!read_tuple(lock, bytes_str(key), item, &declared) ||
            !add_unlocked(lock, packages, bytes_str(key),
                          doc_at(json_array_get(item, details_index(item)), "dependencies")))
            return error_prefix(lock->error, "%.200s", key);
    return true;
}

bool lock_read_bun(struct lock *lock, struct bytes text)
{
    lock->format = "bun-lock";
    /* Of two equal keys Bun takes the first, and most readers the last. */
    json_t *root = doc_adopt(
        &lock->arena, doc_parse(plain_json(&lock->arena, text),
                                JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, lock->error));
    json_t *packages;
    if (!root || !lock_object(lock, root, "packages", &packages))
        return false;
    if (!json_object_get(root, "lockfileVersion"))
        return error_set(lock->error, "it has no \"lockfileVersion\"");
    return read_packages(lock, json_object_get(root, "workspaces"), packages);
}
