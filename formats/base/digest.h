/* Message digests, and the hex and base64 in which they travel. */
#pragma once

#include "formats/base/buffer.h"

#include <jansson.h>

/* Weakest first. */
enum digest_kind {
    DIGEST_MD5,
    DIGEST_SHA1,
    DIGEST_SHA256,
    DIGEST_SHA384,
    DIGEST_SHA512,
    DIGEST_KINDS
};

enum { DIGEST_MAX_SIZE = 64 };

struct digest {
    enum digest_kind kind;
    uint8_t value[DIGEST_MAX_SIZE];
};

struct digest_hex {
    char text[DIGEST_MAX_SIZE * 2 + 1];
};

size_t digest_size(enum digest_kind kind);
/* "sha256" and so on. */
const char *digest_name(enum digest_kind kind);
/* Accepts either case and a hyphen or underscore, as in "SHA-256". */
bool digest_kind_named(struct bytes name, enum digest_kind *kind);

struct digest digest_of(enum digest_kind kind, struct bytes data);
struct bytes digest_bytes(const struct digest *digest);
bool digest_equal(const struct digest *a, const struct digest *b);
/* Lower case. */
struct digest_hex digest_to_hex(const struct digest *digest);
json_t *digest_to_json(const struct digest *digest);
/* Either case; the length tells the kind. */
bool digest_from_hex(struct bytes hex, struct digest *digest);

/* A digest in the making. hasher_finish frees it. */
struct hasher *hasher_new(enum digest_kind kind);
void hasher_add(struct hasher *hasher, struct bytes data);
struct digest hasher_finish(struct hasher *hasher);

/* All append to `out`. */
void hex_encode(struct buffer *out, struct bytes data);
void base64_encode(struct buffer *out, struct bytes data);
/* Either alphabet, padded or not, with any white space. */
bool base64_decode(struct buffer *out, struct bytes text);
