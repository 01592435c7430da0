/* What a Rekor entry recorded, compared with the envelope that came with it. */
#include "formats/base/memory.h"
#include "formats/sigstore/steps.h"

/* Paths in an entry's body. `signature` and `verifier` start from the item at `signatures`. */
static const struct body_form {
    const char *kind, *version;
    const char *hash, *signatures, *signature, *verifier;
    bool first_generation; /* hashes are hex and verifiers PEM; later both are plain base64 */
    bool twice_encoded;    /* the signature is base64 of base64 */
    bool hashes_encoding;  /* the hash is of all that was signed, not of the payload alone */
} forms[] = {
    {"intoto", "0.0.2", "spec.content.payloadHash.value", "spec.content.envelope.signatures", "sig",
     "publicKey", .first_generation = true, .twice_encoded = true},
    {"dsse", "0.0.1", "spec.payloadHash.value", "spec.signatures", "signature", "verifier",
     .first_generation = true},
    {"dsse", "0.0.2", "spec.dsseV002.payloadHash.digest", "spec.dsseV002.signatures", "content",
     "verifier"},
    {"hashedrekord", "0.0.2", "spec.hashedRekordV002.data.digest",
     "spec.hashedRekordV002.signature", "content", "verifier", .hashes_encoding = true},
};

static const struct body_form *form_of(const json_t *body)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (doc_text_is(body, "kind", forms[i].kind) &&
            doc_text_is(body, "apiVersion", forms[i].version))
            return &forms[i];
    return NULL;
}

static bool hash_matches(struct verification *v, const struct body_form *form, const json_t *body)
{
    const struct digest *actual = form->hashes_encoding ? &v->signed_hash : &v->payload_hash;
    if (form->first_generation)
        return bytes_is_nocase(doc_bytes(doc_at(body, form->hash)), digest_to_hex(actual).text);
    return bytes_equal(material_bytes(v->arena, body, form->hash), digest_bytes(actual));
}

/* The DER inside the first block. Base64's alphabet has no dash. */
static struct bytes decode_pem(struct arena *arena, struct bytes pem)
{
    struct bytes header;
    pem = bytes_trim(pem);
    bytes_line(&pem, &header);
    return material_decode(arena, bytes_until(pem, '-'));
}

static struct bytes logged_verifier(struct verification *v, const struct body_form *form,
                                    const json_t *item)
{
    if (form->first_generation)
        return decode_pem(v->arena, material_bytes(v->arena, item, form->verifier));
    return material_bytes(v->arena, doc_at(item, form->verifier),
                          v->certificate ? "x509Certificate.rawBytes" : "publicKey.rawBytes");
}

/* Names the part that differs, or gives NULL. */
static const char *difference(struct verification *v, const struct body_form *form,
                              const json_t *body)
{
    const json_t *item = doc_at(body, form->signatures);
    if (json_array_size(item) == 1)
        item = json_array_get(item, 0);
    struct bytes signature = material_bytes(v->arena, item, form->signature);
    if (form->twice_encoded)
        signature = material_decode(v->arena, signature);

    if (!hash_matches(v, form, body))
        return "statement";
    if (!bytes_equal(signature, v->signature))
        return "signature";
    return bytes_equal(logged_verifier(v, form, item), v->verifier) ? NULL : "signer";
}

void rekor_verify_body(struct verification *v, const json_t *entry, struct bytes text)
{
    struct error error;
    const json_t *body = doc_adopt(v->arena, doc_parse(text, JSON_REJECT_DUPLICATES, &error));
    const char *kind = doc_text(body, "kind");
    const char *version = doc_text(body, "apiVersion");
    if (!doc_text_is(entry, "kindVersion.kind", kind) ||
        !doc_text_is(entry, "kindVersion.version", version)) {
        judgement_break(v->judgement, "log-entry", "the log entry is not of the kind it claims");
        return;
    }
    const struct body_form *form = form_of(body);
    const char *part = form ? difference(v, form, body) : NULL;
    if (!form)
        judgement_doubt(v->judgement, "form", "log entries of kind %s %s are not supported", kind,
                        version);
    else if (part)
        judgement_break(v->judgement, "log-entry", "the log recorded another %s", part);
}
