/* Certificates from Fulcio: their chain, and the proof that each was publicly logged. */
#include "formats/base/instant.h"
#include "formats/base/memory.h"
#include "formats/sigstore/steps.h"

#include <openssl/ct.h>
#include <openssl/x509v3.h>

enum { PRECERTIFICATE_ENTRY = 1, MILLISECONDS = 1000 };

/* The certificate's issuer, which lives in the arena; or NULL, with OpenSSL's reason. */
static X509 *issuer_under(struct verification *v, const json_t *authority, time_t when, int *reason)
{
    STACK_OF(X509) *chain = material_chain(v->arena, authority);
    X509_STORE *store = material_store(v->arena, chain, when);
    X509_STORE_CTX *context = X509_STORE_CTX_new();
    if (!context || !X509_STORE_CTX_init(context, store, v->certificate, chain))
        memory_exhausted();
    X509 *issuer = NULL;
    if (X509_verify_cert(context) == 1)
        issuer = sk_X509_value(X509_STORE_CTX_get0_chain(context), 1);
    else if (X509_STORE_CTX_get_error(context) != X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY)
        *reason = X509_STORE_CTX_get_error(context);
    X509_STORE_CTX_free(context);
    return issuer;
}

static X509 *verify_chain(struct verification *v, time_t when)
{
    const json_t *authorities = doc_at(v->policy->root, "certificateAuthorities");
    int reason = X509_V_OK;
    for (size_t i = 0; i < json_array_size(authorities); i++) {
        const json_t *authority = json_array_get(authorities, i);
        X509 *issuer = material_covers(doc_at(authority, "validFor"), when)
                           ? issuer_under(v, authority, when, &reason)
                           : NULL;
        if (issuer)
            return issuer;
    }
    judgement_break(v->judgement, "certificate", "the certificate was not valid on %s: %s",
                    instant_format(when).text,
                    reason == X509_V_OK ? "no trusted authority of that time issued it"
                                        : X509_verify_cert_error_string(reason));
    return NULL;
}

static void add_number(struct buffer *out, uint64_t value, unsigned width)
{
    while (width--)
        buffer_add_byte(out, (uint8_t)(value >> (8 * width)));
}

/* The issuer's key hash and the certificate as it was before it had SCTs (RFC 6962, 3.2). */
static void add_precertificate(struct buffer *out, const X509 *certificate, const X509 *issuer)
{
    X509 *copy = X509_dup(certificate);
    if (!copy)
        return;
    X509_EXTENSION_free(X509_delete_ext(copy, X509_get_ext_by_NID(copy, NID_ct_precert_scts, -1)));
    uint8_t *key = NULL;
    uint8_t *body = NULL;
    int key_size = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(issuer), &key);
    int body_size = i2d_re_X509_tbs(copy, &body);
    if (key_size > 0 && body_size > 0) {
        struct digest key_hash = digest_of(DIGEST_SHA256, bytes_of(key, (size_t)key_size));
        buffer_add(out, digest_bytes(&key_hash));
        add_number(out, (uint64_t)body_size, 3);
        buffer_add(out, bytes_of(body, (size_t)body_size));
    }
    OPENSSL_free(key);
    OPENSSL_free(body);
    X509_free(copy);
}

static struct bytes sct_part(const SCT *sct, size_t (*get)(const SCT *, unsigned char **))
{
    uint8_t *data = NULL;
    size_t size = get(sct, &data);
    return bytes_of(data, size);
}

static bool log_signed_sct(struct verification *v, const json_t *log, const SCT *sct,
                           const X509 *issuer)
{
    struct bytes extensions = sct_part(sct, SCT_get0_extensions);
    struct buffer message = {0};
    add_number(&message, 0, 2); /* version 1; a certificate timestamp */
    add_number(&message, SCT_get_timestamp(sct), 8);
    add_number(&message, PRECERTIFICATE_ENTRY, 2);
    add_precertificate(&message, v->certificate, issuer);
    add_number(&message, extensions.size, 2);
    buffer_add(&message, extensions);
    bool valid = material_log_signed(v->arena, log, buffer_bytes(&message),
                                     sct_part(sct, SCT_get0_signature));
    buffer_free(&message);
    return valid && material_covers(doc_at(log, "publicKey.validFor"),
                                    (time_t)(SCT_get_timestamp(sct) / MILLISECONDS));
}

static void verify_scts(struct verification *v, const X509 *issuer)
{
    STACK_OF(SCT) *scts = X509_get_ext_d2i(v->certificate, NID_ct_precert_scts, NULL, NULL);
    const json_t *logs = doc_at(v->policy->root, "ctlogs");
    bool known = false;
    for (int i = 0; i < sk_SCT_num(scts); i++) {
        const SCT *sct = sk_SCT_value(scts, i);
        const json_t *log = material_log(v->arena, logs, sct_part(sct, SCT_get0_log_id));
        known |= log != NULL;
        if (log && !log_signed_sct(v, log, sct, issuer))
            judgement_break(v->judgement, "sct", "the certificate's SCT does not hold");
    }
    if (sk_SCT_num(scts) <= 0)
        judgement_break(v->judgement, "sct", "the certificate has no SCT to show it was logged");
    else if (!known)
        judgement_doubt(v->judgement, "sct",
                        "the certificate log is unknown; a newer --sigstore-root may have it");
    SCT_LIST_free(scts);
}

static bool is_for_signing(X509 *certificate)
{
    uint32_t flags = X509_get_extension_flags(certificate);
    return !(flags & EXFLAG_CA) && (flags & EXFLAG_XKUSAGE) &&
           (X509_get_extended_key_usage(certificate) & XKU_CODE_SIGN) &&
           (X509_get_key_usage(certificate) & KU_DIGITAL_SIGNATURE);
}

void fulcio_verify(struct verification *v)
{
    X509 *issuer = NULL;
    time_t issued;
    /* With no trusted time the bundle has failed already, but a forged chain is graver news. */
    if (!v->times.count && material_time(X509_get0_notBefore(v->certificate), &issued))
        issuer = verify_chain(v, issued);
    for (size_t i = 0; i < v->times.count && (issuer || i == 0); i++)
        issuer = verify_chain(v, v->times.items[i]);
    if (!is_for_signing(v->certificate))
        judgement_break(v->judgement, "certificate", "the certificate is not for signing code");
    if (issuer)
        verify_scts(v, issuer);
}
