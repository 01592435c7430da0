#include "formats/sigstore/material.h"

#include "formats/base/digest.h"
#include "formats/base/instant.h"
#include "formats/base/memory.h"

#include <openssl/err.h>

struct bytes material_decode(struct arena *arena, struct bytes base64)
{
    struct buffer decoded = {0};
    base64_decode(&decoded, base64);
    struct bytes kept = arena_copy(arena, buffer_bytes(&decoded));
    buffer_free(&decoded);
    return kept;
}

struct bytes material_bytes(struct arena *arena, const json_t *object, const char *path)
{
    return material_decode(arena, doc_bytes(doc_at(object, path)));
}

bool material_number(const json_t *object, const char *path, int64_t *number)
{
    const json_t *value = doc_at(object, path);
    uint64_t parsed = (uint64_t)json_integer_value(value);
    bool valid = !value || json_is_integer(value) || bytes_to_number(doc_bytes(value), 10, &parsed);
    *number = (int64_t)parsed;
    return valid && parsed <= INT64_MAX;
}

struct bytes material_string(const ASN1_STRING *string)
{
    return bytes_of(ASN1_STRING_get0_data(string), (size_t)ASN1_STRING_length(string));
}

bool material_time(const ASN1_TIME *time, time_t *instant)
{
    struct tm fields = {0};
    bool valid = time && ASN1_TIME_to_tm(time, &fields) == 1;
    *instant = timegm(&fields);
    return valid;
}

static void release_key(void *key)
{
    EVP_PKEY_free(key);
}

static void release_certificate(void *certificate)
{
    X509_free(certificate);
}

static void release_chain(void *chain)
{
    sk_X509_free(chain);
}

static void release_store(void *store)
{
    X509_STORE_free(store);
}

EVP_PKEY *material_key(struct arena *arena, struct bytes der)
{
    EVP_PKEY *key = d2i_PUBKEY(NULL, &der.data, (long)der.size);
    arena_defer(arena, release_key, key);
    return key;
}

X509 *material_certificate(struct arena *arena, struct bytes der)
{
    const uint8_t *next = der.data;
    X509 *certificate = d2i_X509(NULL, &next, (long)der.size);
    arena_defer(arena, release_certificate, certificate);
    return certificate && next == der.data + der.size ? certificate : NULL;
}

STACK_OF(X509) * material_chain(struct arena *arena, const json_t *authority)
{
    STACK_OF(X509) *chain = sk_X509_new_null();
    if (!chain)
        memory_exhausted();
    arena_defer(arena, release_chain, chain);
    const json_t *items = doc_at(authority, "certChain.certificates");
    for (size_t i = 0; i < json_array_size(items); i++) {
        struct bytes der = material_bytes(arena, json_array_get(items, i), "rawBytes");
        X509 *certificate = material_certificate(arena, der);
        if (certificate && !sk_X509_push(chain, certificate))
            memory_exhausted();
    }
    return chain;
}

X509_STORE *material_store(struct arena *arena, STACK_OF(X509) * chain, time_t when)
{
    X509_STORE *store = X509_STORE_new();
    if (!store)
        memory_exhausted();
    arena_defer(arena, release_store, store);
    if (sk_X509_num(chain) > 0)
        X509_STORE_add_cert(store, sk_X509_value(chain, sk_X509_num(chain) - 1));
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    X509_VERIFY_PARAM_set_time(X509_STORE_get0_param(store), when);
    return store;
}

const json_t *material_log(struct arena *arena, const json_t *logs, struct bytes id)
{
    for (size_t i = 0; id.size && i < json_array_size(logs); i++)
        if (bytes_equal(id, material_bytes(arena, json_array_get(logs, i), "logId.keyId")))
            return json_array_get(logs, i);
    return NULL;
}

bool material_log_signed(struct arena *arena, const json_t *log, struct bytes message,
                         struct bytes signature)
{
    EVP_PKEY *key = material_key(arena, material_bytes(arena, log, "publicKey.rawBytes"));
    return material_signed(key, message, signature);
}

static bool is_open(const json_t *period, const char *bound)
{
    return !doc_at(period, bound) || json_is_null(doc_at(period, bound));
}

bool material_covers(const json_t *period, time_t when)
{
    time_t start = when;
    time_t end = when;
    return (is_open(period, "start") || instant_parse(doc_text(period, "start"), &start)) &&
           (is_open(period, "end") || instant_parse(doc_text(period, "end"), &end)) &&
           start <= when && when <= end;
}

static const EVP_MD *hash_for(const EVP_PKEY *key)
{
    if (EVP_PKEY_get_base_id(key) == EVP_PKEY_ED25519)
        return NULL;
    int bits = EVP_PKEY_get_base_id(key) == EVP_PKEY_EC ? EVP_PKEY_get_bits(key) : 0;
    return bits > 384 ? EVP_sha512() : bits > 256 ? EVP_sha384() : EVP_sha256();
}

bool material_signed(EVP_PKEY *key, struct bytes message, struct bytes signature)
{
    if (!key || !signature.size)
        return false;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context)
        memory_exhausted();
    bool valid =
        EVP_DigestVerifyInit(context, NULL, hash_for(key), NULL, key) == 1 &&
        EVP_DigestVerify(context, signature.data, signature.size, message.data, message.size) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return valid;
}
