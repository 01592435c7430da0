#include "formats/codesign/cms.h"

#include <openssl/rsa.h>
#include <openssl/x509v3.h>

#define PKCS(rest) BYTES("\x2a\x86\x48\x86\xf7\x0d\x01" rest) /* 1.2.840.113549.1 */
#define SIGNED_DATA PKCS("\x07\x02")
#define RSA_PSS PKCS("\x01\x0a")
#define CONTENT_TYPE PKCS("\x09\x03")
#define MESSAGE_DIGEST PKCS("\x09\x04")
#define SIGNING_TIME PKCS("\x09\x05")
#define COUNTERSIGNATURE PKCS("\x09\x06")
#define TIMESTAMP_INFO PKCS("\x09\x10\x01\x04")
#define TIMESTAMP_TOKEN PKCS("\x09\x10\x02\x0e")
/* 1.3.6.1.4.1.311.3.3.1 */
#define MICROSOFT_TIMESTAMP_TOKEN BYTES("\x2b\x06\x01\x04\x01\x82\x37\x03\x03\x01")

/* A third party's word on when a signature existed. */
struct stamp {
    time_t time;
    bool covers; /* it is about this signature */
    struct cms cms;
    struct bytes content;
};

static bool parse_signer(struct bytes fields, struct cms_signer *signer)
{
    der_take(&fields, DER_INTEGER);
    struct bytes name = der_take(&fields, DER_SEQUENCE).content;
    signer->issuer = der_take(&name, DER_SEQUENCE).whole;
    signer->serial = der_take(&name, DER_INTEGER).content;
    signer->key_id = der_take(&fields, DER_PRIMITIVE_0).content;
    signer->digest_algorithm = der_take(&fields, DER_SEQUENCE).content;
    signer->attributes = der_take(&fields, DER_CONTEXT_0);
    signer->signature_algorithm = der_take(&fields, DER_SEQUENCE).content;
    signer->signature = der_take(&fields, DER_OCTETS).content;
    signer->unsigned_attributes = der_take(&fields, DER_CONTEXT_1).content;
    return signer->signature.size > 0 && !fields.size;
}

bool cms_parse(struct bytes encoded, struct cms *cms)
{
    struct der outer = der_take(&encoded, DER_SEQUENCE);
    if (!bytes_equal(der_take(&outer.content, DER_OID).content, SIGNED_DATA))
        return false;
    cms->size = outer.whole.size;
    struct bytes wrapped = der_take(&outer.content, DER_CONTEXT_0).content;
    struct bytes fields = der_take(&wrapped, DER_SEQUENCE).content;
    der_take(&fields, DER_INTEGER);
    der_take(&fields, DER_SET); /* digest algorithms, which the signer repeats */
    struct bytes enclosed = der_take(&fields, DER_SEQUENCE).content;
    cms->content_type = der_take(&enclosed, DER_OID).content;
    struct bytes content = der_take(&enclosed, DER_CONTEXT_0).content;
    cms->content = der_next(&content);
    cms->certificates = der_take(&fields, DER_CONTEXT_0).content;
    der_take(&fields, DER_CONTEXT_1); /* revocation lists */
    struct bytes signers = der_take(&fields, DER_SET).content;
    bool parsed = parse_signer(der_take(&signers, DER_SEQUENCE).content, &cms->signer);
    /* Nobody signed what is left over at any level, and a second signer would go unchecked. */
    return parsed && cms->content_type.size &&
           !(outer.content.size + wrapped.size + fields.size + enclosed.size + content.size +
             signers.size);
}

struct bytes cms_next_attribute(struct bytes *rest, struct bytes type)
{
    for (struct der attribute; (attribute = der_take(rest, DER_SEQUENCE)).tag;)
        if (bytes_equal(der_take(&attribute.content, DER_OID).content, type))
            return der_inside(attribute.content, DER_SET);
    return (struct bytes){0};
}

static struct bytes attribute(struct bytes attributes, struct bytes type)
{
    return cms_next_attribute(&attributes, type);
}

/* MD5 is left out on purpose: a signature over it can be forged. */
static const struct {
    int oid, rsa_oid; /* some signers name the signature's algorithm in place of the digest's */
    const EVP_MD *(*method)(void);
} digests[DIGEST_KINDS] = {
    [DIGEST_SHA1] = {NID_sha1, NID_sha1WithRSAEncryption, EVP_sha1},
    [DIGEST_SHA256] = {NID_sha256, NID_sha256WithRSAEncryption, EVP_sha256},
    [DIGEST_SHA384] = {NID_sha384, NID_sha384WithRSAEncryption, EVP_sha384},
    [DIGEST_SHA512] = {NID_sha512, NID_sha512WithRSAEncryption, EVP_sha512},
};

static bool is_oid(struct bytes oid, int number)
{
    const ASN1_OBJECT *known = OBJ_nid2obj(number);
    return bytes_equal(oid, bytes_of(OBJ_get0_data(known), OBJ_length(known)));
}

bool cms_digest_kind(struct bytes algorithm, enum digest_kind *kind)
{
    struct bytes oid = der_inside(algorithm, DER_OID);
    for (enum digest_kind each = DIGEST_SHA1; each < DIGEST_KINDS; each++) {
        if (is_oid(oid, digests[each].oid) || is_oid(oid, digests[each].rsa_oid)) {
            *kind = each;
            return true;
        }
    }
    return false;
}

static bool has_key_id(X509 *certificate, struct bytes id)
{
    const ASN1_OCTET_STRING *own = certificate ? X509_get0_subject_key_id(certificate) : NULL;
    return own && bytes_equal(id, bytes_of(own->data, (size_t)own->length));
}

/* Leaves its encoding in `encoded`. */
static X509 *signer_certificate(struct arena *arena, struct trust *trust, const struct cms *cms,
                                struct bytes *encoded)
{
    const struct cms_signer *signer = &cms->signer;
    struct bytes rest = cms->certificates;
    struct der_certificate each;
    for (int i = 0; i < TRUST_MOST_CERTIFICATES && der_next_certificate(&rest, &each); i++) {
        *encoded = each.whole;
        if (signer->key_id.size ? has_key_id(trust_parse(arena, trust, each.whole), signer->key_id)
                                : bytes_equal(each.issuer, signer->issuer) &&
                                      bytes_equal(each.serial, signer->serial))
            return trust_parse(arena, trust, each.whole);
    }
    return NULL;
}

/* The mask of an RSA-PSS signature has a digest of its own, by default SHA-1 (RFC 4055, 3.1). */
static bool use_pss(EVP_PKEY_CTX *context, struct bytes parameters)
{
    der_take(&parameters, DER_CONTEXT_0); /* the digest, which the signer names too */
    struct bytes mask = der_inside(der_inside(parameters, DER_CONTEXT_1), DER_SEQUENCE);
    enum digest_kind kind = DIGEST_SHA1;
    return (!der_take(&mask, DER_OID).tag ||
            cms_digest_kind(der_inside(mask, DER_SEQUENCE), &kind)) &&
           EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_PSS_PADDING) == 1 &&
           EVP_PKEY_CTX_set_rsa_mgf1_md(context, digests[kind].method()) == 1;
}

static bool signs_digests(const EVP_PKEY *key)
{
    int type = key ? EVP_PKEY_get_base_id(key) : EVP_PKEY_NONE;
    return type == EVP_PKEY_RSA || type == EVP_PKEY_RSA_PSS || type == EVP_PKEY_EC ||
           type == EVP_PKEY_DSA;
}

static bool key_signed(EVP_PKEY *key, const struct cms_signer *signer, const struct digest *digest)
{
    EVP_PKEY_CTX *context = key ? EVP_PKEY_CTX_new(key, NULL) : NULL;
    struct bytes algorithm = signer->signature_algorithm;
    bool pss = bytes_equal(der_take(&algorithm, DER_OID).content, RSA_PSS);
    bool valid = context && EVP_PKEY_verify_init(context) == 1 &&
                 (!pss || use_pss(context, der_inside(algorithm, DER_SEQUENCE))) &&
                 EVP_PKEY_CTX_set_signature_md(context, digests[digest->kind].method()) == 1 &&
                 EVP_PKEY_verify(context, signer->signature.data, signer->signature.size,
                                 digest->value, digest_size(digest->kind)) == 1;
    EVP_PKEY_CTX_free(context);
    return valid;
}

/* NULL if the certificate's key signed `content`; otherwise what is wrong. */
static const char *verify(const struct cms *cms, X509 *certificate, enum digest_kind kind,
                          struct bytes content)
{
    const struct cms_signer *signer = &cms->signer;
    struct digest digest = digest_of(kind, content);
    if (signer->attributes.tag) {
        struct bytes all = signer->attributes.content;
        if (!bytes_equal(der_inside(attribute(all, MESSAGE_DIGEST), DER_OCTETS),
                         digest_bytes(&digest)))
            return "the signer signed another description of the file";
        /* A countersignature has no content type. */
        if (cms->content_type.size &&
            !bytes_equal(der_inside(attribute(all, CONTENT_TYPE), DER_OID), cms->content_type))
            return "the signer signed another type of content";
        /* The attributes are signed as a SET, and stored under another tag. */
        struct hasher *hasher = hasher_new(kind);
        hasher_add(hasher, BYTES("\x31"));
        hasher_add(hasher, bytes_from(signer->attributes.whole, 1));
        digest = hasher_finish(hasher);
    }
    return key_signed(X509_get0_pubkey(certificate), signer, &digest)
               ? NULL
               : "the signature was not made with the certificate's key";
}

static time_t time_of(struct der element)
{
    const uint8_t *start = element.whole.data;
    ASN1_TIME *parsed = element.tag ? d2i_ASN1_TIME(NULL, &start, (long)element.whole.size) : NULL;
    struct tm parts;
    bool valid = parsed && ASN1_TIME_to_tm(parsed, &parts);
    ASN1_TIME_free(parsed);
    return valid ? timegm(&parts) : 0;
}

/* RFC 3161. */
static void read_token(struct stamp *stamp, struct bytes token, struct bytes signature)
{
    if (!cms_parse(token, &stamp->cms) || !bytes_equal(stamp->cms.content_type, TIMESTAMP_INFO))
        return;
    stamp->content = stamp->cms.content.content;
    struct bytes fields = der_inside(stamp->content, DER_SEQUENCE);
    der_take(&fields, DER_INTEGER); /* version */
    der_take(&fields, DER_OID);     /* policy */
    struct bytes imprint = der_take(&fields, DER_SEQUENCE).content;
    der_take(&fields, DER_INTEGER); /* serial number */
    stamp->time = time_of(der_take(&fields, DER_TIME));

    enum digest_kind kind;
    if (!cms_digest_kind(der_take(&imprint, DER_SEQUENCE).content, &kind))
        return;
    struct digest digest = digest_of(kind, signature);
    stamp->covers = bytes_equal(der_inside(imprint, DER_OCTETS), digest_bytes(&digest));
}

static struct stamp find_stamp(const struct cms *cms)
{
    struct stamp stamp = {0};
    struct bytes all = cms->signer.unsigned_attributes;
    struct bytes token = attribute(all, TIMESTAMP_TOKEN);
    token = token.size ? token : attribute(all, MICROSOFT_TIMESTAMP_TOKEN);
    if (token.size) {
        read_token(&stamp, token, cms->signer.signature);
    } else if (parse_signer(der_inside(attribute(all, COUNTERSIGNATURE), DER_SEQUENCE),
                            &stamp.cms.signer)) {
        /* The older form signs the signature itself, and shares its certificates. */
        struct bytes time = attribute(stamp.cms.signer.attributes.content, SIGNING_TIME);
        stamp.time = time_of(der_next(&time));
        stamp.covers = true;
        stamp.content = cms->signer.signature;
        stamp.cms.certificates = cms->certificates;
    }
    return stamp;
}

static bool stamp_is_trusted(struct arena *arena, struct trust *trust, const struct stamp *stamp)
{
    const struct cms *cms = &stamp->cms;
    enum digest_kind kind;
    if (!stamp->time || !stamp->covers || !cms_digest_kind(cms->signer.digest_algorithm, &kind) ||
        !trust_has_root_for(trust, cms->certificates))
        return false;
    struct bytes encoded;
    X509 *certificate = signer_certificate(arena, trust, cms, &encoded);
    return certificate && !verify(cms, certificate, kind, stamp->content) &&
           !trust_judge(arena, trust, certificate, cms->certificates, PURPOSE_TIMESTAMP,
                        stamp->time);
}

/* NULL for text with a NUL in it too, which would read as a shorter name than it is. */
static const char *name_entry(struct arena *arena, const X509_NAME *name, int index)
{
    uint8_t *text = NULL;
    int size =
        ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index)));
    bool whole = size > 0 && !memchr(text, 0, (size_t)size);
    const char *copy = whole ? arena_string(arena, bytes_of(text, (size_t)size)) : NULL;
    OPENSSL_free(text);
    return copy;
}

/* Where a part is repeated, the last is the most specific. */
static const char *name_part(struct arena *arena, const X509_NAME *name, int part)
{
    int last = -1;
    for (int next; (next = X509_NAME_get_index_by_NID(name, part, last)) >= 0;)
        last = next;
    return last < 0 ? NULL : name_entry(arena, name, last);
}

/* A developer's certificate has the team as a unit. Apple's own sign for any, and have none. */
static const char *team_in(struct arena *arena, const X509_NAME *name)
{
    enum { TEAM_SIZE = 10 };
    for (int i = -1; (i = X509_NAME_get_index_by_NID(name, NID_organizationalUnitName, i)) >= 0;) {
        const char *unit = name_entry(arena, name, i);
        if (bytes_str(unit).size == TEAM_SIZE)
            return unit;
    }
    return NULL;
}

static void name_signer(struct arena *arena, const X509 *certificate, struct codesign *result)
{
    const X509_NAME *subject = X509_get_subject_name(certificate);
    const char *common = name_part(arena, subject, NID_commonName);
    result->organization = name_part(arena, subject, NID_organizationName);
    result->certified_team = team_in(arena, subject);
    result->signer = common ? common : result->organization ? result->organization : "(unnamed)";
    result->issuer = name_part(arena, X509_get_issuer_name(certificate), NID_commonName);
}

static void judge_trust(struct arena *arena, struct trust *trust, const struct cms *cms,
                        X509 *certificate, struct codesign *result)
{
    struct stamp stamp = find_stamp(cms);
    result->timestamp = stamp.time;
    if (result->digest != SEAL_DIGEST_MATCH) {
        result->distrust = "the file is not the one that was signed";
    } else if (!trust_has_root_for(trust, cms->certificates)) {
        result->distrust = "its root is neither the system's nor in --trust";
    } else if (result->algorithm < DIGEST_SHA256) {
        result->distrust = "it rests on SHA-1";
    } else {
        result->timestamp_trusted = stamp_is_trusted(arena, trust, &stamp);
        result->distrust = trust_judge(arena, trust, certificate, cms->certificates, PURPOSE_CODE,
                                       result->timestamp_trusted ? stamp.time : 0);
        result->trusted = !result->distrust;
    }
}

void cms_judge(struct arena *arena, struct trust *trust, const struct cms *cms,
               struct bytes content, struct codesign *result)
{
    struct bytes encoded;
    X509 *certificate = signer_certificate(arena, trust, cms, &encoded);
    if (!certificate) {
        codesign_reject(result, SEAL_INVALID, "the signer's certificate is missing or damaged");
        return;
    }
    result->certificate = digest_of(DIGEST_SHA256, encoded);
    name_signer(arena, certificate, result);

    enum digest_kind kind;
    if (!cms_digest_kind(cms->signer.digest_algorithm, &kind)) {
        codesign_reject(result, SEAL_UNSUPPORTED, "the signer used MD5 or an unknown digest");
        return;
    }
    if (!signs_digests(X509_get0_pubkey(certificate))) {
        codesign_reject(result, SEAL_UNSUPPORTED, "the signer's key is not RSA, ECDSA or DSA");
        return;
    }
    result->algorithm = kind < result->algorithm ? kind : result->algorithm;
    const char *problem = verify(cms, certificate, kind, content);
    if (problem) {
        codesign_reject(result, SEAL_INVALID, problem);
    } else if (result->signature == SEAL_UNSIGNED) {
        result->signature = SEAL_VALID;
        judge_trust(arena, trust, cms, certificate, result);
    }
}
