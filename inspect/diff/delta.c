#include "inspect/diff/delta.h"

#include "formats/base/buffer.h"
#include "formats/base/map.h"

#include <ctype.h>

struct bytes delta_without_numbers(struct arena *arena, struct bytes text)
{
    uint8_t *masked = arena_alloc(arena, text.size, 1);
    size_t size = 0;
    while (text.size) {
        bool hex = bytes_consume(&text, BYTES("0x"));
        size_t digits = 0;
        while (digits < text.size && (hex ? isxdigit : isdigit)(text.data[digits]))
            digits++;
        masked[size++] = hex || digits ? '0' : text.data[0];
        text = bytes_from(text, hex || digits ? digits : 1);
    }
    return bytes_of(masked, size);
}

static void collect(json_t *strings, const json_t *value, struct bytes path)
{
    struct bytes key;
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            collect(strings, json_array_get(value, i), path);
    } else if (bytes_split(&path, '.', &key)) {
        collect(strings, json_object_getn(value, (const char *)key.data, key.size), path);
    } else if (json_is_string(value)) {
        json_array_append(strings, (json_t *)value);
    }
}

void delta_collect(json_t *strings, const json_t *value, const char *path)
{
    collect(strings, value, bytes_str(path));
}

static json_t *subtract(const json_t *strings, const json_t *others)
{
    struct arena arena = {0};
    struct map seen = {0};
    json_t *rest = json_array();
    for (size_t i = 0; i < json_array_size(others); i++)
        map_add(&arena, &seen, doc_bytes(json_array_get(others, i)));
    for (size_t i = 0; i < json_array_size(strings); i++)
        if (map_add(&arena, &seen, doc_bytes(json_array_get(strings, i))))
            json_array_append(rest, json_array_get(strings, i));
    arena_free(&arena);
    doc_sort_unique(rest);
    return rest;
}

json_t *delta_sets(const json_t *before, const json_t *after, const char *path)
{
    json_t *had = json_array();
    json_t *has = json_array();
    delta_collect(had, before, path);
    delta_collect(has, after, path);
    json_t *delta = json_equal(had, has) ? json_pack("{s:[], s:[]}", "added", "removed")
                                         : json_pack("{s:o, s:o}", "added", subtract(has, had),
                                                     "removed", subtract(had, has));
    json_decref(had);
    json_decref(has);
    return delta;
}

bool delta_any(const json_t *delta)
{
    return json_array_size(doc_at(delta, "added")) || json_array_size(doc_at(delta, "removed")) ||
           json_array_size(doc_at(delta, "changed"));
}

json_t *delta_value(json_t *changes, struct bytes name, const json_t *before, const json_t *after)
{
    before = before ? before : json_null();
    after = after ? after : json_null();
    if (json_equal(before, after))
        return NULL;
    json_t *change =
        json_pack("{s:o, s:O, s:O}", "name", doc_string(name), "old", before, "new", after);
    json_array_append_new(changes, change);
    return change;
}

static void compare_key(json_t *changes, const char *prefix, const char *key, const json_t *before,
                        const json_t *after)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s%s", prefix, key);
    delta_value(changes, buffer_bytes(&name), before, after);
    buffer_free(&name);
}

void delta_objects(json_t *changes, const char *prefix, const json_t *before, const json_t *after)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)after, key, value)
        compare_key(changes, prefix, key, json_object_get(before, key), value);
    json_object_foreach ((json_t *)before, key, value)
        if (!json_object_get(after, key))
            compare_key(changes, prefix, key, value, NULL);
}

static struct bytes key_of(struct arena *arena, const json_t *item, const char *const *fields)
{
    struct bytes key = delta_field(item, *fields);
    while (*++fields)
        key = bytes_str(arena_printf(arena, "%.*s %.*s", BYTES_ARG(key),
                                     BYTES_ARG(delta_field(item, *fields))));
    return key;
}

/* An item of `before` that waits for its partner. */
struct waiting {
    struct pair pair;
    struct waiting *next; /* with the same key */
    bool taken;
};

struct pairs delta_pairs(struct arena *arena, const json_t *before, const json_t *after,
                         const char *const *fields)
{
    size_t count = json_array_size(before);
    struct waiting *all = arena_alloc(arena, count, sizeof *all);
    struct map queues = {0};
    for (size_t i = count; i-- > 0;) {
        const json_t *item = json_array_get(before, i);
        struct bytes key = key_of(arena, item, fields);
        void **first = map_slot(arena, &queues, key);
        all[i] = (struct waiting){{key, item}, *first};
        *first = &all[i];
    }

    struct pairs pairs = {arena_alloc(arena, count + json_array_size(after), sizeof(struct pair))};
    for (size_t i = 0; i < json_array_size(after); i++) {
        struct pair *pair = &pairs.items[pairs.count++];
        pair->after = json_array_get(after, i);
        pair->key = key_of(arena, pair->after, fields);
        void **first = map_slot(arena, &queues, pair->key);
        struct waiting *partner = *first;
        if (partner) {
            pair->before = partner->pair.before;
            partner->taken = true;
            *first = partner->next;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!all[i].taken)
            pairs.items[pairs.count++] = all[i].pair;
    return pairs;
}
