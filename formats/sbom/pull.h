/*
 * Reads JSON in one pass without building it. An SBOM runs to megabytes, of which little is wanted,
 * and jansson would take longer over it than the rest of an inspection. As with a cursor, a failure
 * sticks and ends every loop: read everything, then test `failed` once.
 *
 *     if (pull_object(pull))
 *         while (pull_key(pull, &key))
 *             ... take exactly one value ...
 */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/error.h"

struct pull {
    struct bytes rest;
    struct arena *arena; /* holds the strings that had escapes */
    uint64_t depth;
    bool opened; /* no member of the innermost container has been read yet */
    bool failed;
};

/* Enters the next value if it is of this type; otherwise skips it and returns false. */
bool pull_object(struct pull *pull);
bool pull_array(struct pull *pull);
/* Moves to the next member or item. False at the container's end, which it leaves. */
bool pull_key(struct pull *pull, struct bytes *key);
bool pull_item(struct pull *pull);

/* The first byte of the next value, or 0. */
uint8_t pull_peek(struct pull *pull);
/* Takes the next value; empty unless it is a string. */
struct bytes pull_string(struct pull *pull);
void pull_skip(struct pull *pull);

/* A member whose string is wanted. A list of them ends with a NULL key. */
struct pull_field {
    const char *key;
    struct bytes *value;
};

/* Stores the next value in the field that `key` names, or skips it. */
void pull_field(struct pull *pull, struct bytes key, const struct pull_field *fields);
/* Takes an object, of which only `fields` are wanted. */
void pull_fields(struct pull *pull, const struct pull_field *fields);

/* After the outermost value of `text`: false, with the place and cause, unless all was well. */
bool pull_finish(struct pull *pull, struct bytes text, struct error *error);
