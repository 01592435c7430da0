#include "formats/sigstore/bundle.h"

#include "formats/base/instant.h"
#include "formats/base/memory.h"
#include "formats/sigstore/steps.h"

#include <openssl/err.h>

#define MEDIA_TYPE "application/vnd.dev.sigstore.bundle"

static const struct {
    const char *media_type, *version;
    bool needs_proof;
} versions[] = {
    {MEDIA_TYPE "+json;version=0.1", "0.1", false},
    {MEDIA_TYPE "+json;version=0.2", "0.2", true},
    {MEDIA_TYPE "+json;version=0.3", "0.3", true},
    {MEDIA_TYPE ".v0.3+json", "0.3", true},
};

static bool read_version(struct verification *v, const json_t *bundle)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (doc_text_is(bundle, "mediaType", versions[i].media_type)) {
            v->result->version = versions[i].version;
            v->needs_proof = versions[i].needs_proof;
            return true;
        }
    }
    return judgement_doubt(v->judgement, "form", "the bundle's media type '%.*s' is not supported",
                           BYTES_ARG(doc_bytes(doc_at(bundle, "mediaType"))));
}

static bool read_envelope(struct verification *v, const json_t *envelope)
{
    const json_t *signatures = doc_at(envelope, "signatures");
    if (!json_is_object(envelope))
        return judgement_doubt(v->judgement, "form", "the bundle holds no DSSE envelope");
    if (json_array_size(signatures) != 1)
        return judgement_break(v->judgement, "signature", "the envelope has %zu signatures, not 1",
                               json_array_size(signatures));
    v->payload = material_bytes(v->arena, envelope, "payload");
    v->payload_hash = digest_of(DIGEST_SHA256, v->payload);
    v->signature = material_bytes(v->arena, json_array_get(signatures, 0), "sig");
    return true;
}

static bool read_key(struct verification *v)
{
    const char *id = doc_text(v->material, "publicKey.hint");
    v->result->key = keyring_find(v->policy->keyring, KEY_ATTESTATIONS, id);
    if (!v->result->key)
        return judgement_doubt(v->judgement, "key", "no key has the id %s", id ? id : "it omits");
    v->verifier = v->result->key->der;
    return true;
}

/* Of a chain in the bundle only the leaf is used: the rest must come from the trusted root. */
static bool read_verifier(struct verification *v)
{
    const json_t *single = doc_at(v->material, "certificate");
    const json_t *first =
        json_array_get(doc_at(v->material, "x509CertificateChain.certificates"), 0);
    if (v->result->keyed + json_is_object(single) + json_is_object(first) != 1) {
        v->result->keyed = false;
        return judgement_break(v->judgement, "certificate",
                               "the bundle must name exactly one certificate or key");
    }
    if (v->result->keyed)
        return read_key(v);
    v->verifier = material_bytes(v->arena, json_is_object(single) ? single : first, "rawBytes");
    v->certificate = material_certificate(v->arena, v->verifier);
    return v->certificate ||
           judgement_break(v->judgement, "certificate", "the certificate is malformed");
}

static void verify_signature(struct verification *v, struct bytes type)
{
    struct buffer message = {0};
    buffer_printf(&message, "DSSEv1 %zu ", type.size);
    buffer_add(&message, type);
    buffer_printf(&message, " %zu ", v->payload.size);
    buffer_add(&message, v->payload);
    v->signed_hash = digest_of(DIGEST_SHA256, buffer_bytes(&message));
    EVP_PKEY *key =
        v->certificate ? X509_get0_pubkey(v->certificate) : material_key(v->arena, v->verifier);
    if (!material_signed(key, buffer_bytes(&message), v->signature))
        judgement_break(v->judgement, "signature", "the signature does not match the statement");
    buffer_free(&message);
}

static void verify_times(struct verification *v)
{
    size_t strangers = timestamps_verify(v);
    rekor_verify(v);
    if (v->times.count)
        v->result->signed_at = v->times.items[0];
    else if (strangers)
        judgement_doubt(v->judgement, "time", "the timestamp is from an unknown authority");
    else if (v->judgement->standing == STANDING_HOLDS)
        judgement_break(v->judgement, "time", "nobody trusted says when it was signed");
}

static void verify_key_current(struct verification *v)
{
    for (size_t i = 0; i < v->times.count; i++)
        if (!keyring_key_current(v->result->key, v->times.items[i]))
            judgement_break(v->judgement, "expiry", "signed on %s, after %s expired",
                            instant_format(v->times.items[i]).text, v->result->key->owner);
}

/* Every step runs even after one is undecided, so that an unknown log cannot hide a forgery. */
static void verify_steps(struct verification *v, const json_t *envelope)
{
    struct bytes type = doc_bytes(doc_at(envelope, "payloadType"));
    verify_signature(v, type);
    if (v->judgement->standing == STANDING_BROKEN)
        return;
    verify_times(v);
    if (v->certificate) {
        fulcio_verify(v);
        v->result->signer = fulcio_signer(v->arena, v->certificate);
    } else {
        verify_key_current(v);
    }
    if (bytes_is(type, "application/vnd.in-toto+json"))
        statement_verify(v);
    else
        judgement_doubt(v->judgement, "form", "the payload is not an in-toto statement");
}

struct attestation bundle_verify(struct arena *arena, const json_t *bundle,
                                 const struct bundle_policy *policy)
{
    struct attestation result = {0};
    struct verification v = {
        .arena = arena,
        .policy = policy,
        .result = &result,
        .judgement = &result.judgement,
        .material = doc_at(bundle, "verificationMaterial"),
    };
    const json_t *envelope = doc_at(bundle, "dsseEnvelope");
    result.keyed = json_is_object(doc_at(v.material, "publicKey"));
    if (read_version(&v, bundle) && read_envelope(&v, envelope) && read_verifier(&v))
        verify_steps(&v, envelope);
    ERR_clear_error();
    return result;
}

static void collect_one(json_t *bundles, json_t *item)
{
    json_t *wrapped = doc_at(item, "bundle");
    json_array_append(bundles, wrapped ? wrapped : item);
}

void bundle_collect(json_t *bundles, json_t *document)
{
    json_t *items = json_is_array(document) ? document : doc_at(document, "attestations");
    if (document && !items)
        collect_one(bundles, document);
    for (size_t i = 0; i < json_array_size(items); i++)
        collect_one(bundles, json_array_get(items, i));
}

static bool collect_parsed(json_t *bundles, struct bytes text, struct error *error)
{
    json_t *document = doc_parse(text, JSON_REJECT_DUPLICATES, error);
    bool parsed = document;
    bundle_collect(bundles, document);
    json_decref(document);
    return parsed;
}

bool bundle_collect_text(json_t *bundles, struct bytes text, struct error *error)
{
    if (collect_parsed(bundles, text, error))
        return true;
    struct error cause;
    size_t number = 1;
    for (struct bytes line; bytes_line(&text, &line); number++) {
        if (!bytes_trim(line).size || collect_parsed(bundles, line, &cause))
            continue;
        /* If not even the first line is a document, the whole text's error says more. */
        return json_array_size(bundles) && error_set(error, "line %zu is not JSON", number);
    }
    return true;
}
