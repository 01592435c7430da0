/* Who a Fulcio certificate says the signer was. */
#include "formats/base/memory.h"
#include "formats/sigstore/repository.h"
#include "formats/sigstore/steps.h"

#include <openssl/x509v3.h>

#define GITHUB_ISSUER "https://token.actions.githubusercontent.com"

/* Arcs under Fulcio's OID. Up to OLD_REF a value is raw text; later ones are DER strings. */
enum field {
    OLD_ISSUER = 1,
    OLD_COMMIT = 3,
    OLD_REPOSITORY = 5,
    OLD_REF = 6,
    FIELD_ISSUER = 8,
    FIELD_RUNNER = 11,
    FIELD_REPOSITORY = 12,
    FIELD_COMMIT = 13,
    FIELD_REF = 14,
    FIELD_WORKFLOW = 18,
    FIELD_RUN = 21,
};

/* Only a forge's own token service may speak for the repositories on it. */
static const struct {
    const char *host, *issuer;
} forges[] = {
    {"github.com/", GITHUB_ISSUER},
    {"gitlab.com/", "https://gitlab.com"},
};

/* NULL if it is empty or holds a NUL, which would pass its first part off as the whole. */
static const char *text_of(struct arena *arena, const ASN1_STRING *string)
{
    struct bytes text = string ? material_string(string) : BYTES("");
    return text.size && bytes_until(text, 0).size == text.size ? arena_string(arena, text) : NULL;
}

static const char *read_field(struct arena *arena, const X509 *certificate, enum field field)
{
    ASN1_OBJECT *oid = OBJ_txt2obj(arena_printf(arena, "1.3.6.1.4.1.57264.1.%d", (int)field), 1);
    if (!oid)
        memory_exhausted();
    X509_EXTENSION *extension =
        X509_get_ext(certificate, X509_get_ext_by_OBJ(certificate, oid, -1));
    ASN1_OBJECT_free(oid);
    const ASN1_OCTET_STRING *value = X509_EXTENSION_get_data(extension);
    if (!value || field <= OLD_REF)
        return text_of(arena, value);
    struct bytes der = material_string(value);
    ASN1_UTF8STRING *string = d2i_ASN1_UTF8STRING(NULL, &der.data, (long)der.size);
    const char *text = text_of(arena, string);
    ASN1_UTF8STRING_free(string);
    return text;
}

static const char *read_either(struct arena *arena, const X509 *certificate, enum field field,
                               enum field old)
{
    const char *text = read_field(arena, certificate, field);
    return text ? text : read_field(arena, certificate, old);
}

static const char *read_identity(struct arena *arena, const X509 *certificate)
{
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, 0);
    bool textual = name && (name->type == GEN_URI || name->type == GEN_EMAIL);
    const char *identity = textual ? text_of(arena, name->d.ia5) : NULL;
    GENERAL_NAMES_free(names);
    return identity;
}

/* An enterprise's issuer is the forge's followed by a path. */
static bool may_speak_for(struct arena *arena, const char *issuer, const char *repository)
{
    struct bytes place = bytes_str(repository_canonical(arena, repository));
    struct bytes rest = bytes_str(issuer);
    for (size_t i = 0; i < COUNT_OF(forges); i++)
        if (bytes_starts(place, bytes_str(forges[i].host)))
            return bytes_consume(&rest, bytes_str(forges[i].issuer)) &&
                   (!rest.size || rest.data[0] == '/');
    return true;
}

struct signer fulcio_signer(struct arena *arena, const X509 *certificate)
{
    struct signer signer = {
        .identity = read_identity(arena, certificate),
        .issuer = read_either(arena, certificate, FIELD_ISSUER, OLD_ISSUER),
        .repository = read_field(arena, certificate, FIELD_REPOSITORY),
        .commit = read_either(arena, certificate, FIELD_COMMIT, OLD_COMMIT),
        .ref = read_either(arena, certificate, FIELD_REF, OLD_REF),
        .workflow = read_field(arena, certificate, FIELD_WORKFLOW),
        .run = read_field(arena, certificate, FIELD_RUN),
        .runner = read_field(arena, certificate, FIELD_RUNNER),
    };
    const char *on_github = read_field(arena, certificate, OLD_REPOSITORY);
    if (!signer.repository && on_github)
        signer.repository = arena_printf(arena, "https://github.com/%s", on_github);
    if (signer.repository && !may_speak_for(arena, signer.issuer, signer.repository))
        signer.repository = NULL;
    if (signer.repository && !signer.workflow)
        signer.workflow = signer.identity;
    return signer;
}
