/* A registry's public keys, and the signatures that it makes over package versions. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/map.h"
#include "formats/sigstore/judgement.h"

#include <jansson.h>
#include <time.h>

enum key_use { KEY_SIGNATURES, KEY_ATTESTATIONS, KEY_USES };

struct registry_key {
    const char *id;
    const char *owner; /* whose word it is, as in "npm's key" */
    struct bytes der;
    const json_t *expires; /* NULL if it never does */
};

/* A zeroed keyring with an arena is empty. */
struct keyring {
    struct arena *arena;
    struct map keys[KEY_USES];
};

/*
 * Adds the keys of a registry's /-/npm/v1/keys, or of npm's TUF target, and returns how many. An id
 * that is there already keeps its key. `document` and `owner` must outlive the keyring.
 */
size_t keyring_add(struct keyring *keyring, const json_t *document, const char *owner);
/* NULL if there is none, or `id` is NULL. */
const struct registry_key *keyring_find(const struct keyring *keyring, enum key_use use,
                                        const char *id);
/* Whether the key had not yet expired. */
bool keyring_key_current(const struct registry_key *key, time_t when);

struct signed_version {
    const char *name, *version, *integrity;
    const char *published; /* RFC 3339, or NULL */
    const json_t *signatures;
    time_t now;
};

/* The key that vouches for the version; NULL unless `judgement` holds. */
const struct registry_key *keyring_verify(const struct keyring *keyring,
                                          const struct signed_version *version,
                                          struct judgement *judgement);
