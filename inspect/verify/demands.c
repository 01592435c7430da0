/* Validates the options, and loads what the confined worker could not. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/base/sri.h"
#include "formats/checksums/checksums.h"
#include "formats/sigstore/bundle.h"
#include "formats/sigstore/repository.h"
#include "inspect/system/file.h"
#include "inspect/verify/assets.h"
#include "inspect/verify/checks.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* SRI skips what it cannot read, so a mistyped SHA-512 would leave only the SHA-1 beside it. */
static bool is_whole_integrity(struct bytes text)
{
    enum digest_kind kind;
    bool usable = sri_strongest(text, &kind);
    for (struct bytes word; usable && bytes_split(&text, ' ', &word);)
        if (digest_kind_named(bytes_until(word, '-'), &kind) && kind != DIGEST_MD5)
            usable = sri_strongest(word, &kind);
    return usable;
}

static bool read_values(const struct options *options, struct arena *arena, struct demands *demands,
                        struct error *error)
{
    if (options->sha256 && (!checksums_parse_digest(bytes_str(options->sha256), &demands->sha256) ||
                            demands->sha256.kind != DIGEST_SHA256))
        return error_set(error, "--sha256 needs 64 hex digits, not '%s'", options->sha256);
    if (options->integrity && !is_whole_integrity(bytes_str(options->integrity)))
        return error_set(error, "--integrity needs sha512-BASE64 or the like, not '%s'",
                         options->integrity);
    if (options->repository && !repository_canonical(arena, options->repository))
        return error_set(error, "--repository needs an address such as https://github.com/"
                                "OWNER/NAME");
    return true;
}

static bool read_root(struct arena *arena, const char *path, struct demands *demands,
                      struct error *error)
{
    demands->root = file_read_json(arena, path, 0, error);
    return demands->root &&
           (json_is_array(doc_at(demands->root, "tlogs")) ||
            error_set(error, "%s: not a Sigstore trusted root: it has no \"tlogs\"", path));
}

static bool read_keys(struct arena *arena, const char *path, struct demands *demands,
                      struct error *error)
{
    json_t *keys = file_read_json(arena, path, 0, error);
    return keys &&
           (keyring_add(&demands->keyring, keys, arena_printf(arena, "the key in %s", path)) ||
            error_set(error, "%s: holds no keys; expected {\"keys\": [{\"keyid\", \"key\"}]}",
                      path));
}

/* Lists and attestations are strangers' text, so they are only read here and parsed confined. */
static bool read_files(const struct options *options, struct arena *arena, struct demands *demands,
                       struct error *error)
{
    return (!options->checksums ||
            file_read_text(arena, options->checksums, &demands->checksums, error)) &&
           (!options->attestations ||
            file_read_text(arena, options->attestations, &demands->attestations, error)) &&
           (!options->sigstore_root || read_root(arena, options->sigstore_root, demands, error)) &&
           (!options->registry_keys || read_keys(arena, options->registry_keys, demands, error));
}

static json_t *fetch(const struct preparation *preparation, const char *path, struct error *error)
{
    return doc_adopt(preparation->arena, fetch_registry_document(preparation->fetcher,
                                                                 preparation->source, path, error));
}

static void fetch_attestations(const struct preparation *preparation, const char *url,
                               struct demands *demands)
{
    struct error error = {"the answer holds none"};
    demands->served = doc_adopt(preparation->arena, json_array());
    bundle_collect(demands->served, doc_at(fetch(preparation, url, &error), "attestations"));
    if (!json_array_size(demands->served))
        demands->unserved = arena_string(preparation->arena, bytes_str(error.message));
}

static bool names_unknown_key(const struct keyring *keyring, enum key_use use, const json_t *items,
                              const char *path)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *id = doc_text(json_array_get(items, i), path);
        if (id && !keyring_find(keyring, use, id))
            return true;
    }
    return false;
}

/* npm's keys come first, so that a mirror can neither replace one nor lift its expiry. */
static void gather_keys(const struct preparation *preparation, const json_t *signatures,
                        struct demands *demands)
{
    struct arena *arena = preparation->arena;
    struct keyring *keyring = &demands->keyring;
    struct error error;
    keyring_add(keyring, doc_adopt(arena, doc_parse(builtin_registry_keys(), 0, &error)),
                "npm's key");
    if (names_unknown_key(keyring, KEY_SIGNATURES, signatures, "keyid") ||
        names_unknown_key(keyring, KEY_ATTESTATIONS, demands->served,
                          "verificationMaterial.publicKey.hint"))
        keyring_add(
            keyring, fetch(preparation, "/-/npm/v1/keys", &error),
            arena_printf(arena, "the key that %.*s itself serves",
                         BYTES_ARG(doc_bytes(doc_at(preparation->source->registry, "url")))));
}

/* Absolute for a local file; for a URL, what comes before its name. */
static const char *folder_of(struct arena *arena, const char *path, bool follow)
{
    char known[PATH_MAX];
    const char *folder = dirname(arena_string(arena, bytes_str(path)));
    if (access(path, F_OK) != 0)
        return folder;
    if (follow && realpath(folder, known))
        return arena_string(arena, bytes_str(known));
    return *folder != '/' && getcwd(known, sizeof known)
               ? arena_printf(arena, "%s/%s", known, folder)
               : folder;
}

bool demands_prepare(const struct preparation *preparation, const void **prepared,
                     struct error *error)
{
    const struct options *options = preparation->options;
    struct demands *demands = ARENA_NEW(preparation->arena, struct demands);
    demands->keyring.arena = preparation->arena;
    *prepared = demands;
    if (!read_values(options, preparation->arena, demands, error) ||
        !read_files(options, preparation->arena, demands, error))
        return false;
    for (size_t i = 0; options->checksums && i < COUNT_OF(demands->ways); i++)
        demands->ways[i] =
            (struct way){folder_of(preparation->arena, preparation->source->label, i),
                         folder_of(preparation->arena, options->checksums, i)};

    const json_t *dist = doc_at(preparation->source->registry, "manifest.dist");
    const json_t *signatures = doc_at(dist, "signatures");
    if (!options->attestations && doc_text(dist, "attestations.url"))
        fetch_attestations(preparation, doc_text(dist, "attestations.url"), demands);
    if (!options->registry_keys && (signatures || demands->served || options->attestations))
        gather_keys(preparation, signatures, demands);
    return true;
}
