/*
 * Bundles and registry signatures. The input brings its own trust, so that every step is reached:
 * {root, keys, signatures, published, attestations}. The artifact is empty.
 */
#include "formats/base/doc.h"
#include "formats/sigstore/bundle.h"
#include "formats/sigstore/repository.h"
#include "tests/fuzz/fuzz.h"

static const struct digest *digest_of_nothing(void *digest, enum digest_kind kind)
{
    *(struct digest *)digest = digest_of(kind, BYTES(""));
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes text = bytes_of(data, size);
    struct error error;
    const json_t *input = doc_adopt(&arena, doc_parse(text, 0, &error));
    repository_of_manifest(&arena, arena_string(&arena, text));

    struct keyring keyring = {.arena = &arena};
    struct signed_version version = {
        "sample", "1.0.0", "digest", doc_text(input, "published"), doc_at(input, "signatures"),
        INT32_MAX};
    keyring_add(&keyring, input, "the key");
    keyring_verify(&keyring, &version, &(struct judgement){0});

    struct digest digest;
    struct bundle_policy policy = {doc_at(input, "root"), &keyring, "pkg:npm/sample@1.0.0",
                                   .digest = digest_of_nothing, .context = &digest};
    json_t *bundles = doc_adopt(&arena, json_array());
    bundle_collect_text(bundles, text, &error);
    for (size_t i = 0; i < json_array_size(bundles); i++)
        bundle_verify(&arena, json_array_get(bundles, i), &policy);
    arena_free(&arena);
    return 0;
}
