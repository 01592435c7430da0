/* The registry's signature over a version's name and integrity. */
#include "formats/base/doc.h"
#include "formats/base/sri.h"
#include "formats/npm/packument.h"
#include "inspect/verify/checks.h"
#include "inspect/verify/rules.h"

#define CHECK_ID "registry-signature"

/* The signature covers only the integrity string, so the bytes must be tied to that. */
static bool covers_archive(struct scan *scan, const char *integrity, enum digest_kind *kind,
                           struct judgement *judgement)
{
    const struct digest *actual =
        sri_strongest(bytes_str(integrity), kind) ? scan_digest(scan, *kind) : NULL;
    if (!actual)
        return judgement_doubt(judgement, "subject", "the registry gives no digest to sign");
    return sri_matches(bytes_str(integrity), actual) ||
           judgement_break(judgement, "subject", "the signed digest is not the archive's");
}

static const struct registry_key *verify(struct scan *scan, const struct demands *demands,
                                         enum digest_kind *kind, struct judgement *judgement)
{
    const json_t *registry = scan->source->registry;
    struct signed_version version = {
        .name = doc_text(registry, "name"),
        .version = doc_text(registry, "version"),
        .integrity = packument_integrity(&scan->arena, doc_at(registry, "manifest")),
        .published = doc_text(registry, "time"),
        .signatures = doc_at(registry, "manifest.dist.signatures"),
        .now = time(NULL),
    };
    if (!version.name || !version.version)
        judgement_doubt(judgement, "signature", "only a package from a registry has one");
    else if (!json_array_size(version.signatures))
        judgement_doubt(judgement, "signature", "the registry offers none");
    else if (covers_archive(scan, version.integrity, kind, judgement))
        return keyring_verify(&demands->keyring, &version, judgement);
    return NULL;
}

void checks_registry_signature(struct scan *scan, const struct demands *demands)
{
    bool requested = scan->request->options->registry_keys;
    struct judgement judgement = {0};
    enum digest_kind kind;
    const struct registry_key *key = verify(scan, demands, &kind, &judgement);
    if (!key) {
        checks_add_failure(scan, CHECK_ID, requested, VERIFY_SIGNATURE, &judgement);
        return;
    }
    bool weak = kind < DIGEST_SHA256;
    json_t *check = report_check(scan->report, CHECK_ID, CHECK_VERIFIED, requested,
                                 "signed with %s%s", key->owner, weak ? ", over a weak SHA-1" : "");
    doc_set_text(check, "key", key->id);
    json_object_set_new(check, "weak", json_boolean(weak));
}
