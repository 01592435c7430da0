#include "formats/sigstore/keyring.h"

#include "formats/base/instant.h"
#include "formats/sigstore/material.h"

static const char *const use_names[KEY_USES] = {"npm:signatures", "npm:attestations"};

static struct registry_key *read_key(struct arena *arena, const json_t *item)
{
    bool served = doc_at(item, "keyid");
    struct registry_key *key = ARENA_NEW(arena, struct registry_key);
    key->id = doc_text(item, served ? "keyid" : "keyId");
    key->der = material_bytes(arena, item, served ? "key" : "publicKey.rawBytes");
    key->expires = doc_at(item, served ? "expires" : "publicKey.validFor.end");
    if (json_is_null(key->expires))
        key->expires = NULL;
    return key->id && key->der.size ? key : NULL;
}

size_t keyring_add(struct keyring *keyring, const json_t *document, const char *owner)
{
    size_t count = 0;
    const json_t *items = doc_at(document, "keys");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        struct registry_key *key = read_key(keyring->arena, item);
        if (!key)
            continue;
        key->owner = owner;
        count++;
        for (enum key_use use = 0; use < KEY_USES; use++)
            if (!keyring_find(keyring, use, key->id) &&
                (!doc_at(item, "keyUsage") || doc_text_is(item, "keyUsage", use_names[use])))
                *map_slot(keyring->arena, &keyring->keys[use], bytes_str(key->id)) = key;
    }
    return count;
}

const struct registry_key *keyring_find(const struct keyring *keyring, enum key_use use,
                                        const char *id)
{
    return id ? map_get(&keyring->keys[use], bytes_str(id)) : NULL;
}

bool keyring_key_current(const struct registry_key *key, time_t when)
{
    time_t expiry;
    return !key->expires ||
           (instant_parse(json_string_value(key->expires), &expiry) && when < expiry);
}

static bool signed_in_time(const struct registry_key *key, const struct signed_version *version,
                           struct judgement *judgement)
{
    time_t published;
    bool dated = instant_parse(version->published, &published);
    if (keyring_key_current(key, dated ? published : version->now))
        return true;
    struct bytes expiry = doc_bytes(key->expires);
    if (dated)
        return judgement_break(judgement, "expiry", "published on %s, but %s expired on %.*s",
                               version->published, key->owner, BYTES_ARG(expiry));
    return judgement_doubt(judgement, "expiry",
                           "%s expired on %.*s, and the registry gives no publish time", key->owner,
                           BYTES_ARG(expiry));
}

/*
 * One good signature is enough beside others under unknown or retired keys, but not beside a bad.
 */
const struct registry_key *keyring_verify(const struct keyring *keyring,
                                          const struct signed_version *version,
                                          struct judgement *judgement)
{
    struct arena *arena = keyring->arena;
    struct bytes message = bytes_str(
        arena_printf(arena, "%s@%s:%s", version->name, version->version, version->integrity));
    const struct registry_key *vouching = NULL;
    struct judgement otherwise = {0};
    for (size_t i = 0; i < json_array_size(version->signatures); i++) {
        const json_t *item = json_array_get(version->signatures, i);
        const struct registry_key *key =
            keyring_find(keyring, KEY_SIGNATURES, doc_text(item, "keyid"));
        EVP_PKEY *public_key = key ? material_key(arena, key->der) : NULL;
        if (!public_key) {
            judgement_doubt(&otherwise, "key", "no usable key has the id %.*s",
                            BYTES_ARG(doc_bytes(doc_at(item, "keyid"))));
        } else if (!material_signed(public_key, message, material_bytes(arena, item, "sig"))) {
            judgement_break(judgement, "signature", "%s did not sign this digest for %s@%s",
                            key->owner, version->name, version->version);
            return NULL;
        } else if (signed_in_time(key, version, &otherwise) && !vouching) {
            vouching = key;
        }
    }
    judgement_doubt(&otherwise, "signature", "the registry offers no signature");
    if (!vouching)
        *judgement = otherwise;
    return vouching;
}
