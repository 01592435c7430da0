/*
 * JSON values as one run of bytes. A large report has millions of small values, and as jansson's
 * they cost more than the parsing that they record. So a bulky array or object can be written in
 * this form and sealed in a jansson string, which no other string resembles because it is not
 * UTF-8. It holds no reals. docs/architecture.md says where a report has them.
 */
#pragma once

#include "formats/base/buffer.h"

#include <jansson.h>

/* Writing. An object's items are its keys and values in turn. */

/* Empties `out` and opens the outermost array or object. */
void pack_begin(struct buffer *out, json_type container);
/* Closes that, and gives it as a new sealed value. */
json_t *pack_end(struct buffer *out);
void pack_open(struct buffer *out, json_type container);
void pack_close(struct buffer *out);
/* What is ill-formed becomes U+FFFD. */
void pack_text(struct buffer *out, struct bytes text);
/* Text that is known to be well-formed, such as a key. */
void pack_word(struct buffer *out, struct bytes text);
/* Any item but a container's end. A string's `number` is its size, and its bytes must follow. */
void pack_head(struct buffer *out, json_type type, uint64_t number);

/* A literal key, alone or with its value. */
#define PACK_KEY(out, key) pack_word(out, BYTES(key))
#define PACK_AT(out, key, type, number) (PACK_KEY(out, key), pack_head(out, type, number))
#define PACK_TEXT_AT(out, key, text) (PACK_KEY(out, key), pack_text(out, text))

/* A new copy of a sealed object that was made here, with other text as its first value. */
json_t *packed_with_first(const json_t *sealed, struct bytes text);

/* Reading, of bytes that need not be sound. */

enum { PACKED_END = JSON_NULL + 1 };

struct packed_item {
    unsigned type;   /* a json_type, or PACKED_END */
    uint64_t number; /* an integer, or the bits of a real */
    struct bytes text;
};

struct unpacking {
    struct bytes rest;
    /* Optional. Makes `rest` longer, and may move it. False if there is no more. */
    bool (*extend)(struct unpacking *in);
    size_t depth;
    bool failed; /* cut short, malformed or too deep */
};

/* False for an ordinary value. */
bool packed_open(const json_t *value, struct unpacking *in);

/* For packed_next. */
enum { PACKED_HEAD = 2, PACKED_LONG = 0xff };
struct packed_item packed_next_any(struct unpacking *in);

/* After a failure, PACKED_END for ever. `text` lasts until `rest` moves. */
static inline struct packed_item packed_next(struct unpacking *in)
{
    const uint8_t *head = in->rest.data;
    if (in->failed || in->rest.size < PACKED_HEAD || head[0] != JSON_STRING ||
        head[1] == PACKED_LONG || head[1] > in->rest.size - PACKED_HEAD)
        return packed_next_any(in);
    in->rest = bytes_of(head + PACKED_HEAD + head[1], in->rest.size - PACKED_HEAD - head[1]);
    return (struct packed_item){JSON_STRING, head[1], {head + PACKED_HEAD, head[1]}};
}

/* The next value, with all that it holds; NULL at a container's end or on failure. */
json_t *packed_value(struct unpacking *in);

/* The type and text under `key` in an object, sealed or ordinary; PACKED_END if it has none. */
struct packed_item packed_field(const json_t *object, const char *key);
/* A new reference to `value`, or to the ordinary value that is sealed in it. */
json_t *packed_unseal(json_t *value);
/* Replaces every sealed value inside `container`. */
void packed_unseal_all(json_t *container);
