/*
 * OpenSSL's one-algorithm calls, not EVP: EVP's first use loads the provider machinery, which
 * takes longer than the whole inspection of a small package.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "formats/base/digest.h"

#include "formats/base/memory.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <stdlib.h>

static const struct {
    const char *name;
    size_t size;
} kinds[DIGEST_KINDS] = {
    [DIGEST_MD5] = {"md5", MD5_DIGEST_LENGTH},
    [DIGEST_SHA1] = {"sha1", SHA_DIGEST_LENGTH},
    [DIGEST_SHA256] = {"sha256", SHA256_DIGEST_LENGTH},
    [DIGEST_SHA384] = {"sha384", SHA384_DIGEST_LENGTH},
    [DIGEST_SHA512] = {"sha512", SHA512_DIGEST_LENGTH},
};

struct hasher {
    enum digest_kind kind;
    union {
        MD5_CTX md5;
        SHA_CTX sha1;
        SHA256_CTX sha256;
        SHA512_CTX sha512;
    };
};

size_t digest_size(enum digest_kind kind)
{
    return kinds[kind].size;
}

const char *digest_name(enum digest_kind kind)
{
    return kinds[kind].name;
}

bool digest_kind_named(struct bytes name, enum digest_kind *kind)
{
    uint8_t letters[8];
    size_t count = 0;
    for (size_t i = 0; i < name.size && count < sizeof letters; i++)
        if (name.data[i] != '-' && name.data[i] != '_')
            letters[count++] = name.data[i];
    for (*kind = 0; *kind < DIGEST_KINDS; (*kind)++)
        if (bytes_is_nocase(bytes_of(letters, count), kinds[*kind].name))
            return true;
    return false;
}

static struct hasher *start(struct hasher *hasher, enum digest_kind kind)
{
    hasher->kind = kind;
    if (kind == DIGEST_MD5)
        MD5_Init(&hasher->md5);
    else if (kind == DIGEST_SHA1)
        SHA1_Init(&hasher->sha1);
    else if (kind == DIGEST_SHA256)
        SHA256_Init(&hasher->sha256);
    else if (kind == DIGEST_SHA384)
        SHA384_Init(&hasher->sha512);
    else
        SHA512_Init(&hasher->sha512);
    return hasher;
}

struct hasher *hasher_new(enum digest_kind kind)
{
    return start(memory_alloc(sizeof(struct hasher)), kind);
}

void hasher_add(struct hasher *hasher, struct bytes data)
{
    if (hasher->kind == DIGEST_MD5)
        MD5_Update(&hasher->md5, data.data, data.size);
    else if (hasher->kind == DIGEST_SHA1)
        SHA1_Update(&hasher->sha1, data.data, data.size);
    else if (hasher->kind == DIGEST_SHA256)
        SHA256_Update(&hasher->sha256, data.data, data.size);
    else
        SHA512_Update(&hasher->sha512, data.data, data.size);
}

static struct digest result_of(struct hasher *hasher)
{
    struct digest digest = {.kind = hasher->kind};
    if (hasher->kind == DIGEST_MD5)
        MD5_Final(digest.value, &hasher->md5);
    else if (hasher->kind == DIGEST_SHA1)
        SHA1_Final(digest.value, &hasher->sha1);
    else if (hasher->kind == DIGEST_SHA256)
        SHA256_Final(digest.value, &hasher->sha256);
    else
        SHA512_Final(digest.value, &hasher->sha512);
    return digest;
}

struct digest hasher_finish(struct hasher *hasher)
{
    struct digest digest = result_of(hasher);
    free(hasher);
    return digest;
}

struct digest digest_of(enum digest_kind kind, struct bytes data)
{
    struct hasher hasher;
    hasher_add(start(&hasher, kind), data);
    return result_of(&hasher);
}

struct bytes digest_bytes(const struct digest *digest)
{
    return bytes_of(digest->value, digest_size(digest->kind));
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
    return bytes_equal(digest_bytes(a), digest_bytes(b));
}

static void write_hex(char *out, struct bytes data)
{
    for (size_t i = 0; i < data.size; i++) {
        *out++ = "0123456789abcdef"[data.data[i] >> 4];
        *out++ = "0123456789abcdef"[data.data[i] & 15];
    }
}

struct digest_hex digest_to_hex(const struct digest *digest)
{
    struct digest_hex hex = {0};
    write_hex(hex.text, digest_bytes(digest));
    return hex;
}

json_t *digest_to_json(const struct digest *digest)
{
    struct digest_hex hex = digest_to_hex(digest);
    return json_string_nocheck(hex.text);
}

bool digest_from_hex(struct bytes hex, struct digest *digest)
{
    *digest = (struct digest){0};
    while (hex.size != digest_size(digest->kind) * 2) {
        if (digest->kind == DIGEST_KINDS - 1)
            return false;
        digest->kind++;
    }
    for (size_t i = 0; i < hex.size / 2; i++) {
        uint64_t byte;
        if (!bytes_to_number(bytes_of(hex.data + 2 * i, 2), 16, &byte))
            return false;
        digest->value[i] = (uint8_t)byte;
    }
    return true;
}

void hex_encode(struct buffer *out, struct bytes data)
{
    write_hex((char *)buffer_reserve(out, data.size * 2), data);
    out->size += data.size * 2;
}

void base64_encode(struct buffer *out, struct bytes data)
{
    enum { CHUNK = 3 * 4096 };
    for (; data.size; data = bytes_from(data, CHUNK)) {
        struct bytes chunk = bytes_first(data, CHUNK);
        uint8_t *room = buffer_reserve(out, chunk.size / 3 * 4 + 5);
        out->size += (size_t)EVP_EncodeBlock(room, chunk.data, (int)chunk.size);
    }
}

bool base64_decode(struct buffer *out, struct bytes text)
{
    struct buffer plain = {0};
    for (size_t i = 0; i < text.size; i++)
        if (!isspace(text.data[i]))
            buffer_add_byte(&plain, text.data[i] == '-'   ? '+'
                                    : text.data[i] == '_' ? '/'
                                                          : text.data[i]);
    while (plain.size && plain.data[plain.size - 1] == '=')
        plain.size--;
    size_t decoded = plain.size * 3 / 4;
    bool valid = plain.size % 4 != 1 && plain.size < INT32_MAX / 2 &&
                 !bytes_contains(buffer_bytes(&plain), BYTES("="));
    while (plain.size % 4)
        buffer_add_byte(&plain, '=');
    if (valid && plain.size)
        valid = EVP_DecodeBlock(buffer_reserve(out, plain.size), plain.data, (int)plain.size) >=
                (int)decoded;
    if (valid)
        out->size += decoded;
    buffer_free(&plain);
    return valid;
}
