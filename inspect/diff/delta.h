/* The ways in which two pieces of JSON are compared. All take NULL and values of the wrong type. */
#pragma once

#include "formats/base/doc.h"

static inline struct bytes delta_field(const json_t *object, const char *path)
{
    return doc_bytes(doc_at(object, path));
}

/* `text` with "0" for each number, decimal or after "0x". */
struct bytes delta_without_numbers(struct arena *arena, struct bytes text);

/* Appends every string at a doc_at path, going into each array on the way. */
void delta_collect(json_t *strings, const json_t *value, const char *path);
/* A new {added, removed}, both sorted, from the strings that delta_collect finds. */
json_t *delta_sets(const json_t *before, const json_t *after, const char *path);
/* Whether a delta has anything in `added`, `removed` or `changed`. */
bool delta_any(const json_t *delta);

/* Appends {name, old, new} to `changes`, and lends it, unless the two are equal. */
json_t *delta_value(json_t *changes, struct bytes name, const json_t *before, const json_t *after);
/* delta_value for each key of two objects, with `prefix` before the key. */
void delta_objects(json_t *changes, const char *prefix, const json_t *before, const json_t *after);

/* Items with the same key. One of the two is NULL if its side has no such item. */
struct pair {
    struct bytes key;
    const json_t *before, *after;
};

struct pairs {
    struct pair *items;
    size_t count;
};

/*
 * Pairs the items of two arrays by their `fields`, a list that ends with NULL. Items that share a
 * key pair up in order. Those of `after` come first, in its order.
 */
struct pairs delta_pairs(struct arena *arena, const json_t *before, const json_t *after,
                         const char *const *fields);
#define DELTA_BY(...) ((const char *const[]){__VA_ARGS__, NULL})
