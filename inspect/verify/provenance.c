/* Attestations: where the archive was built, and that the registry published it. */
#include "formats/base/doc.h"
#include "formats/base/instant.h"
#include "formats/sigstore/bundle.h"
#include "formats/sigstore/repository.h"
#include "inspect/verify/assets.h"
#include "inspect/verify/checks.h"
#include "inspect/verify/rules.h"

#define PROVENANCE_PREDICATE "https://slsa.dev/provenance/"
#define PUBLISH_PREDICATE "https://github.com/npm/attestation/tree/main/specs/publish/"

/* The attestations of one kind. One that is broken outweighs any that hold. */
struct tally {
    LIST_OF(struct attestation) held;
    struct judgement rest;
};

static const struct digest *archive_digest(void *scan, enum digest_kind kind)
{
    return scan_digest(scan, kind);
}

/* When it publishes, npm drops a version's leading "v" and its build metadata. */
static const char *expected_purl(struct scan *scan)
{
    const json_t *package = scan->source->registry ? scan->source->registry : scan->manifest;
    const char *name = doc_text(package, "name");
    struct bytes version = bytes_until(bytes_str(doc_text(package, "version")), '+');
    bytes_consume(&version, BYTES("v"));
    return name && version.size
               ? arena_printf(&scan->arena, "pkg:npm/%s@%.*s", name, BYTES_ARG(version))
               : NULL;
}

static void count(struct arena *arena, struct tally *tally, struct attestation *attestation,
                  const char *predicate)
{
    struct judgement *judgement = &attestation->judgement;
    if (judgement->standing == STANDING_HOLDS &&
        !bytes_starts(bytes_str(attestation->predicate), bytes_str(predicate)))
        judgement_doubt(judgement, "form", "the attestation is of another kind: %s",
                        attestation->predicate);
    if (judgement->standing == STANDING_HOLDS)
        *LIST_PUSH(arena, &tally->held) = *attestation;
    else if (judgement->standing > tally->rest.standing)
        tally->rest = *judgement;
}

static const json_t *gather(struct scan *scan, const struct demands *demands,
                            struct judgement *judgement)
{
    const char *path = scan->request->options->attestations;
    json_t *bundles = path ? doc_adopt(&scan->arena, json_array()) : demands->served;
    struct error error;
    if (scan->source->directory)
        judgement_doubt(judgement, "subject", "a directory has no digest");
    else if (path && !bundle_collect_text(bundles, demands->attestations, &error))
        judgement_doubt(judgement, "form", "%s: %s", path, error.message);
    else if (json_array_size(bundles))
        return bundles;
    else if (path)
        judgement_doubt(judgement, "form", "%s holds no attestations", path);
    else if (demands->unserved)
        judgement_doubt(judgement, "fetch", "announced, but not served: %s", demands->unserved);
    else
        judgement_doubt(judgement, "fetch",
                        scan->source->registry ? "the registry offers none"
                                               : "a file carries none; give --attestations");
    return NULL;
}

static void verify_all(struct scan *scan, const struct demands *demands, const json_t *bundles,
                       struct tally *built, struct tally *published)
{
    struct arena *arena = &scan->arena;
    struct error error;
    struct bundle_policy policy = {
        .root = demands->root ? demands->root
                              : doc_adopt(arena, doc_parse(builtin_sigstore_root(), 0, &error)),
        .keyring = &demands->keyring,
        .purl = expected_purl(scan),
        .purl_required = bundles == demands->served,
        .digest = archive_digest,
        .context = scan,
    };
    for (size_t i = 0; i < json_array_size(bundles); i++) {
        struct attestation attestation = bundle_verify(arena, json_array_get(bundles, i), &policy);
        if (attestation.keyed)
            count(arena, published, &attestation, PUBLISH_PREDICATE);
        else
            count(arena, built, &attestation, PROVENANCE_PREDICATE);
    }
    judgement_doubt(&built->rest, "form",
                    "there is only a publish attestation, which does not "
                    "say where the package was built");
}

static json_t *describe(const struct attestation *attestation, const char *root)
{
    const struct signer *signer = &attestation->signer;
    json_t *item = json_object();
    doc_set_text(item, "repository", signer->repository);
    doc_set_text(item, "commit", signer->commit);
    doc_set_text(item, "ref", signer->ref);
    doc_set_text(item, "workflow", signer->workflow);
    doc_set_text(item, "run", signer->run);
    doc_set_text(item, "runner", signer->runner);
    doc_set_text(item, "signer", signer->identity);
    doc_set_text(item, "issuer", signer->issuer);
    doc_set_text(item, "subject", attestation->subject);
    doc_set_text(item, "predicate", attestation->predicate);
    doc_set_text(item, "signed_at", instant_format(attestation->signed_at).text);
    doc_set_integer(item, "log_index", (uint64_t)attestation->log_index);
    doc_set_text(item, "bundle", attestation->version);
    doc_set_text(item, "root", root);
    return item;
}

static const char *origin_of(struct arena *arena, const struct signer *signer)
{
    return signer->repository ? signer->repository
                              : arena_printf(arena, "no known repository (signed by %s)",
                                             signer->identity ? signer->identity : "nobody named");
}

/* NULL if none is from the repository that has this canonical name. */
static const struct signer *signer_from(struct arena *arena, const struct tally *built,
                                        const char *wanted)
{
    for (size_t i = 0; i < built->held.count; i++) {
        const struct signer *signer = &built->held.items[i].signer;
        const char *actual = repository_canonical(arena, signer->repository);
        if (actual && strcmp(actual, wanted) == 0)
            return signer;
    }
    return NULL;
}

static void compare_with_manifest(struct scan *scan, const struct tally *built)
{
    const char *address = doc_text(scan->manifest, "repository");
    const char *named = repository_of_manifest(
        &scan->arena, address ? address : doc_text(scan->manifest, "repository.url"));
    if (named && !signer_from(&scan->arena, built, named))
        report_finding(scan->report, &verify_rules[VERIFY_OTHER_REPOSITORY], "package.json",
                       "names the repository %s, but the provenance is from %s", named,
                       origin_of(&scan->arena, &built->held.items[0].signer));
}

static bool has_failed(const struct tally *tally)
{
    return !tally->held.count || tally->rest.standing == STANDING_BROKEN;
}

static void report_built(struct scan *scan, struct tally *built)
{
    struct arena *arena = &scan->arena;
    const struct options *options = scan->request->options;
    bool requested = options->attestations || options->repository;
    if (has_failed(built)) {
        checks_add_failure(scan, "provenance", requested, VERIFY_PROVENANCE, &built->rest);
        return;
    }
    for (size_t i = 0; i < built->held.count; i++)
        json_array_append_new(doc_array(scan->report, "provenance"),
                              describe(&built->held.items[i], options->sigstore_root));
    compare_with_manifest(scan, built);

    const struct signer *first = &built->held.items[0].signer;
    const char *demanded = repository_canonical(arena, options->repository);
    const struct signer *signer = demanded ? signer_from(arena, built, demanded) : first;
    if (signer) {
        report_check(scan->report, "provenance", CHECK_VERIFIED, requested, "built from %s%s",
                     origin_of(arena, signer),
                     options->sigstore_root ? ", by the keys in --sigstore-root" : "");
        return;
    }
    judgement_break(&built->rest, "repository", "built from %s, not from %s",
                    origin_of(arena, first), demanded);
    checks_add_failure(scan, "provenance", requested, VERIFY_PROVENANCE, &built->rest);
}

static void report_published(struct scan *scan, const struct tally *published)
{
    const char *id = "publish-attestation";
    if (!has_failed(published)) {
        const struct attestation *first = &published->held.items[0];
        doc_set_text(report_check(scan->report, id, CHECK_VERIFIED, false, "signed with %s on %s",
                                  first->key->owner, instant_format(first->signed_at).text),
                     "key", first->key->id);
    } else if (published->rest.standing != STANDING_HOLDS) {
        checks_add_failure(scan, id, false, VERIFY_PROVENANCE, &published->rest);
    }
}

void checks_provenance(struct scan *scan, const struct demands *demands)
{
    struct tally built = {0};
    struct tally published = {0};
    const json_t *bundles = gather(scan, demands, &built.rest);
    if (bundles)
        verify_all(scan, demands, bundles, &built, &published);
    report_published(scan, &published);
    report_built(scan, &built);
}
