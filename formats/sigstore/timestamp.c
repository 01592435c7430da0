/* RFC 3161 timestamps over the envelope's signature. */
#include "formats/sigstore/steps.h"

#include <openssl/ts.h>

static bool imprint_matches(TS_TST_INFO *info, struct bytes signature)
{
    TS_MSG_IMPRINT *imprint = TS_TST_INFO_get_msg_imprint(info);
    const ASN1_OCTET_STRING *hash = TS_MSG_IMPRINT_get_msg(imprint);
    const char *algorithm = OBJ_nid2sn(OBJ_obj2nid(TS_MSG_IMPRINT_get_algo(imprint)->algorithm));
    enum digest_kind kind;
    if (!digest_kind_named(bytes_str(algorithm), &kind) || kind < DIGEST_SHA256)
        return false;
    struct digest actual = digest_of(kind, signature);
    return bytes_equal(digest_bytes(&actual), material_string(hash));
}

static bool names_signer(PKCS7 *token, STACK_OF(X509) * chain)
{
    STACK_OF(X509) *signers = PKCS7_get0_signers(token, chain, PKCS7_NOINTERN);
    bool named = signers;
    sk_X509_free(signers);
    return named;
}

/* TS_RESP_verify_signature insists on one signer, but does not look at the type that it signed. */
static bool signed_as_timestamp(PKCS7 *token)
{
    PKCS7_SIGNER_INFO *signer = sk_PKCS7_SIGNER_INFO_value(PKCS7_get_signer_info(token), 0);
    const ASN1_TYPE *type = PKCS7_get_signed_attribute(signer, NID_pkcs9_contentType);
    return type && type->type == V_ASN1_OBJECT &&
           OBJ_obj2nid(type->value.object) == NID_id_smime_ct_TSTInfo;
}

/* False if no authority in the trusted root is the one that the token names. */
static bool verify_token(struct verification *v, PKCS7 *token, time_t when)
{
    const json_t *authorities = doc_at(v->policy->root, "timestampAuthorities");
    bool known = false;
    for (size_t i = 0; i < json_array_size(authorities); i++) {
        const json_t *authority = json_array_get(authorities, i);
        STACK_OF(X509) *chain = material_chain(v->arena, authority);
        if (!names_signer(token, chain))
            continue;
        known = true;
        X509_STORE *store = material_store(v->arena, chain, when);
        if (material_covers(doc_at(authority, "validFor"), when) &&
            TS_RESP_verify_signature(token, chain, store, NULL) == 1 &&
            signed_as_timestamp(token)) {
            *LIST_PUSH(v->arena, &v->times) = when;
            return true;
        }
    }
    if (known)
        judgement_break(v->judgement, "timestamp", "the timestamp's signature does not hold");
    return known;
}

size_t timestamps_verify(struct verification *v)
{
    const json_t *items = doc_at(v->material, "timestampVerificationData.rfc3161Timestamps");
    size_t strangers = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        struct bytes der = material_bytes(v->arena, json_array_get(items, i), "signedTimestamp");
        TS_RESP *response = d2i_TS_RESP(NULL, &der.data, (long)der.size);
        TS_TST_INFO *info = response ? TS_RESP_get_tst_info(response) : NULL;
        time_t when;
        if (!info || !material_time(TS_TST_INFO_get_time(info), &when))
            judgement_break(v->judgement, "timestamp", "a timestamp is malformed");
        else if (!imprint_matches(info, v->signature))
            judgement_break(v->judgement, "timestamp", "the timestamp is for another signature");
        else if (!verify_token(v, TS_RESP_get_token(response), when))
            strangers++;
        TS_RESP_free(response);
    }
    return strangers;
}
