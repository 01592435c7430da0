#include "formats/codesign/trust.h"

#include "formats/base/map.h"
#include "formats/base/memory.h"

#include <openssl/x509v3.h>
#include <pthread.h>

enum { MOST_CACHED = 256 };

/* 80 bits: refuses MD5, SHA-1 and short keys anywhere below the root. */
enum { SECURITY_LEVEL = 1 };

/* 1.2.840.113635.100.6: Apple marks what a certificate is for with critical extensions here. */
#define APPLE_MARKERS BYTES("\x2a\x86\x48\x86\xf7\x63\x64\x06")
/* 1.3.6.1.4.1.311.10.3.13: signatures end with the certificate, whatever a timestamp says. */
#define LIFETIME_SIGNING BYTES("\x2b\x06\x01\x04\x01\x82\x37\x0a\x03\x0d")

struct root {
    struct bytes certificate;
    struct root *namesake;
};

struct trust {
    pthread_mutex_t lock; /* for everything below */
    struct arena arena;
    time_t now;
    native_names undecoded;
    struct map roots;  /* subject to struct root */
    struct map parsed; /* DER to X509 */
};

struct trust *trust_new(time_t now)
{
    struct trust *trust = memory_zeroed(1, sizeof *trust);
    pthread_mutex_init(&trust->lock, NULL);
    trust->now = now;
    return trust;
}

void trust_free(struct trust *trust)
{
    pthread_mutex_destroy(&trust->lock);
    arena_free(&trust->arena);
    free(trust);
}

void trust_add_roots(struct trust *trust, struct bytes roots)
{
    *LIST_PUSH(&trust->arena, &trust->undecoded) = roots;
}

static bool is_one_certificate(struct bytes der)
{
    struct der_certificate certificate;
    size_t size = der.size;
    return der_next_certificate(&der, &certificate) && certificate.whole.size == size;
}

/*
 * Moves past the next marker that is not commented out. Only space may come before it on its line,
 * or what joining two files leaves: the end of one, the byte order mark of the next.
 */
static bool skip_to_certificate(struct bytes *text)
{
    const struct bytes begin = BYTES("-----BEGIN CERTIFICATE-----");
    for (size_t at; (at = bytes_find(*text, begin)) != BYTES_NOT_FOUND;) {
        struct bytes before = bytes_after_last(bytes_first(*text, at), '\n');
        before = bytes_trim(bytes_after_last(before, '\r'));
        *text = bytes_from(*text, at + begin.size);
        bytes_consume(&before, BYTES("-----END CERTIFICATE-----"));
        if (!before.size || bytes_is(before, "\xef\xbb\xbf"))
            return true;
    }
    return false;
}

/* Appends the certificates as DER, and gives the number of the first damaged one, or 0. */
static size_t decode_roots(struct buffer *out, struct bytes text)
{
    if (is_one_certificate(text)) {
        buffer_add(out, text);
        return 0;
    }
    size_t damaged = 0;
    for (size_t number = 1; skip_to_certificate(&text); number++) {
        size_t start = out->size;
        if (!base64_decode(out, bytes_until(text, '-')) ||
            !is_one_certificate(bytes_from(buffer_bytes(out), start))) {
            out->size = start;
            damaged = damaged ? damaged : number;
        }
    }
    return damaged;
}

bool trust_check_roots(struct bytes roots, struct error *error)
{
    struct buffer der = {0};
    size_t damaged = decode_roots(&der, roots);
    bool empty = der.size == 0;
    buffer_free(&der);
    if (damaged)
        return error_set(error, "certificate %zu is damaged", damaged);
    return !empty || error_set(error, "it holds no certificate in PEM or DER form");
}

static void index_roots(struct trust *trust, struct bytes text)
{
    struct buffer der = {0};
    decode_roots(&der, text);
    struct bytes rest = arena_copy(&trust->arena, buffer_bytes(&der));
    buffer_free(&der);
    for (struct der_certificate certificate; der_next_certificate(&rest, &certificate);) {
        void **slot = map_slot(&trust->arena, &trust->roots, certificate.subject);
        struct root *root = ARENA_NEW(&trust->arena, struct root);
        *root = (struct root){certificate.whole, *slot};
        *slot = root;
    }
}

static const struct root *roots_named(struct trust *trust, struct bytes subject)
{
    pthread_mutex_lock(&trust->lock);
    for (size_t i = 0; i < trust->undecoded.count; i++)
        index_roots(trust, trust->undecoded.items[i]);
    trust->undecoded.count = 0;
    const struct root *root = map_get(&trust->roots, subject);
    pthread_mutex_unlock(&trust->lock);
    return root;
}

static void release_certificate(void *certificate)
{
    X509_free(certificate);
}

X509 *trust_parse(struct arena *arena, struct trust *trust, struct bytes certificate)
{
    pthread_mutex_lock(&trust->lock);
    X509 *parsed = map_get(&trust->parsed, certificate);
    const uint8_t *start = certificate.data;
    if (!parsed && (parsed = d2i_X509(NULL, &start, (long)certificate.size))) {
        /* Fills OpenSSL's cache of extensions now, while no other thread has the certificate. */
        X509_check_purpose(parsed, -1, 0);
        bool kept = trust->parsed.count < MOST_CACHED;
        arena_defer(kept ? &trust->arena : arena, release_certificate, parsed);
        if (kept)
            *map_slot(&trust->arena, &trust->parsed, arena_copy(&trust->arena, certificate)) =
                parsed;
    }
    pthread_mutex_unlock(&trust->lock);
    return parsed;
}

bool trust_has_root_for(struct trust *trust, struct bytes certificates)
{
    struct der_certificate certificate;
    for (int i = 0;
         i < TRUST_MOST_CERTIFICATES && der_next_certificate(&certificates, &certificate); i++)
        if (roots_named(trust, certificate.issuer) || roots_named(trust, certificate.subject))
            return true;
    return false;
}

static void add_roots(struct arena *arena, struct trust *trust, X509_STORE *store,
                      struct bytes subject)
{
    for (const struct root *root = roots_named(trust, subject); root; root = root->namesake) {
        X509 *parsed = trust_parse(arena, trust, root->certificate);
        if (parsed)
            X509_STORE_add_cert(store, parsed);
    }
}

static struct bytes oid_bytes(const ASN1_OBJECT *oid)
{
    return bytes_of(OBJ_get0_data(oid), OBJ_length(oid));
}

static int allow_apple_markers(int ok, X509_STORE_CTX *context)
{
    if (ok || X509_STORE_CTX_get_error(context) != X509_V_ERR_UNHANDLED_CRITICAL_EXTENSION)
        return ok;
    const X509 *certificate = X509_STORE_CTX_get_current_cert(context);
    for (int i = 0; i < X509_get_ext_count(certificate); i++) {
        X509_EXTENSION *extension = X509_get_ext(certificate, i);
        if (X509_EXTENSION_get_critical(extension) && !X509_supported_extension(extension) &&
            !bytes_starts(oid_bytes(X509_EXTENSION_get_object(extension)), APPLE_MARKERS))
            return 0;
    }
    return 1;
}

static bool signs_for_lifetime(const X509 *leaf)
{
    EXTENDED_KEY_USAGE *usages = X509_get_ext_d2i(leaf, NID_ext_key_usage, NULL, NULL);
    bool found = false;
    for (int i = 0; i < sk_ASN1_OBJECT_num(usages); i++)
        found |= bytes_equal(oid_bytes(sk_ASN1_OBJECT_value(usages, i)), LIFETIME_SIGNING);
    EXTENDED_KEY_USAGE_free(usages);
    return found;
}

/* The leaf must name the purpose. An authority may name none, but must not name only others. */
static const char *judge_purpose(STACK_OF(X509) * chain, enum purpose purpose)
{
    uint32_t wanted = purpose == PURPOSE_CODE ? XKU_CODE_SIGN : XKU_TIMESTAMP;
    X509 *leaf = sk_X509_value(chain, 0);
    if (!(X509_get_extension_flags(leaf) & EXFLAG_XKUSAGE) ||
        !(X509_get_extended_key_usage(leaf) & wanted) ||
        !(X509_get_key_usage(leaf) & (KU_DIGITAL_SIGNATURE | KU_NON_REPUDIATION)))
        return "the certificate is not for code signing";
    /* RFC 3161, 2.3. A signer that could date its own signatures would never expire. */
    if (purpose == PURPOSE_TIMESTAMP && X509_get_extended_key_usage(leaf) != XKU_TIMESTAMP)
        return "the certificate is not for timestamps alone";
    for (int i = 1; i < sk_X509_num(chain); i++)
        if (!(X509_get_extended_key_usage(sk_X509_value(chain, i)) & (wanted | XKU_ANYEKU)))
            return "an authority in the chain is not for code signing";
    return NULL;
}

static const char *verify_chain(X509_STORE *store, X509 *leaf, STACK_OF(X509) * others,
                                enum purpose purpose, time_t when)
{
    X509_STORE_CTX *context = X509_STORE_CTX_new();
    if (!context || !X509_STORE_CTX_init(context, store, leaf, others))
        memory_exhausted();
    X509_VERIFY_PARAM *parameters = X509_STORE_CTX_get0_param(context);
    X509_VERIFY_PARAM_set_time(parameters, when);
    X509_VERIFY_PARAM_set_auth_level(parameters, SECURITY_LEVEL);
    /* Any certificate that the user supplies may end the chain, self-signed or not. */
    X509_VERIFY_PARAM_set_flags(parameters, X509_V_FLAG_PARTIAL_CHAIN);
    X509_STORE_CTX_set_verify_cb(context, allow_apple_markers);
    const char *reason = X509_verify_cert(context) == 1
                             ? judge_purpose(X509_STORE_CTX_get0_chain(context), purpose)
                             : X509_verify_cert_error_string(X509_STORE_CTX_get_error(context));
    X509_STORE_CTX_free(context);
    return reason;
}

const char *trust_judge(struct arena *arena, struct trust *trust, X509 *leaf,
                        struct bytes certificates, enum purpose purpose, time_t when)
{
    X509_STORE *store = X509_STORE_new();
    STACK_OF(X509) *others = sk_X509_new_null();
    if (!store || !others)
        memory_exhausted();
    struct der_certificate certificate;
    for (int i = 0;
         i < TRUST_MOST_CERTIFICATES && der_next_certificate(&certificates, &certificate); i++) {
        X509 *parsed = trust_parse(arena, trust, certificate.whole);
        if (parsed && !sk_X509_push(others, parsed))
            memory_exhausted();
        add_roots(arena, trust, store, certificate.issuer);
        add_roots(arena, trust, store, certificate.subject);
    }
    if (!when || signs_for_lifetime(leaf))
        when = trust->now;
    const char *reason = verify_chain(store, leaf, others, purpose, when);
    sk_X509_free(others);
    X509_STORE_free(store);
    return reason;
}
