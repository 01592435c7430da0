/* The archive against --sha256, --integrity and the registry's integrity. */
#include "formats/base/doc.h"
#include "formats/base/sri.h"
#include "formats/npm/packument.h"
#include "inspect/verify/checks.h"
#include "inspect/verify/rules.h"

static const char *const titles[DIGEST_KINDS] = {"MD5", "SHA-1", "SHA-256", "SHA-384", "SHA-512"};

/* In the notation of the digest that it is set against. */
static const char *spell_like(struct arena *arena, const struct digest *digest, const char *other)
{
    struct buffer text = {0};
    enum digest_kind kind;
    if (sri_strongest(bytes_str(other), &kind))
        sri_format(&text, digest);
    else
        hex_encode(&text, digest_bytes(digest));
    const char *spelled = arena_string(arena, buffer_bytes(&text));
    buffer_free(&text);
    return spelled;
}

static json_t *add_check(struct scan *scan, const struct comparison *c)
{
    const char *title = titles[c->kind];
    const struct digest *actual = scan_digest(scan, c->kind);
    if (!actual)
        return report_check(scan->report, c->id, CHECK_UNAVAILABLE, c->requested, "%s",
                            scan->source->directory ? "a directory has no digest"
                                                    : "the file could not be read to its end");
    if (c->equal && c->kind == DIGEST_MD5)
        return report_check(scan->report, c->id, CHECK_UNAVAILABLE, c->requested,
                            "%s gives only an MD5, which matches but is too weak to count",
                            c->giver);
    if (c->equal)
        return report_check(scan->report, c->id, CHECK_VERIFIED, c->requested, "%s matches %s%s",
                            title, c->giver, c->kind == DIGEST_SHA1 ? ", but SHA-1 is weak" : "");
    report_finding(scan->report, &verify_rules[VERIFY_DIGEST], NULL,
                   "the archive's %s is not the one that %s gives", title, c->giver);
    return report_check(scan->report, c->id, CHECK_MISMATCH, c->requested,
                        "%s is %s, but %s gives %s", title,
                        spell_like(&scan->arena, actual, c->expected), c->giver, c->expected);
}

void checks_add_comparison(struct scan *scan, const struct comparison *comparison)
{
    json_t *check = add_check(scan, comparison);
    doc_set_text(check, "algorithm", digest_name(comparison->kind));
    json_object_set_new(check, "weak", json_boolean(comparison->kind < DIGEST_SHA256));
}

static void compare_sha256(struct scan *scan, const struct digest *expected)
{
    const struct digest *actual = scan_digest(scan, DIGEST_SHA256);
    struct digest_hex hex = digest_to_hex(expected);
    checks_add_comparison(scan,
                          &(struct comparison){"sha256", "--sha256", true, DIGEST_SHA256,
                                               actual && digest_equal(actual, expected), hex.text});
}

static void compare_integrity(struct scan *scan, struct comparison comparison)
{
    struct bytes sri = bytes_str(comparison.expected);
    if (!sri_strongest(sri, &comparison.kind)) {
        report_check(scan->report, comparison.id, CHECK_UNAVAILABLE, comparison.requested,
                     "%s gives no digest that can be checked", comparison.giver);
        return;
    }
    const struct digest *actual = scan_digest(scan, comparison.kind);
    comparison.equal = actual && sri_matches(sri, actual);
    checks_add_comparison(scan, &comparison);
}

void checks_digests(struct scan *scan, const struct demands *demands)
{
    const struct options *options = scan->request->options;
    const json_t *manifest = doc_at(scan->source->registry, "manifest");
    if (options->sha256)
        compare_sha256(scan, &demands->sha256);
    if (options->integrity)
        compare_integrity(scan, (struct comparison){"integrity", "--integrity", true,
                                                    .expected = options->integrity});
    if (manifest)
        compare_integrity(scan, (struct comparison){
                                    options->integrity ? "registry-integrity" : "integrity",
                                    "the registry",
                                    .expected = packument_integrity(&scan->arena, manifest),
                                });
}
