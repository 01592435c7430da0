#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "inspect/model/report.h"
#include "inspect/waivers/entry.h"
#include "inspect/waivers/waivers.h"

#include <fnmatch.h>
#include <strings.h>

struct matching {
    struct arena arena;
    json_t *document;
    const json_t *subject; /* holds `package` and `artifact`: a report, or a diff's new side */
    struct map digests;    /* path to SHA-256, filled when first needed */
};

static const char *digest_of_file(struct matching *matching, const char *path)
{
    const json_t *files = doc_at(matching->document, "files");
    if (!matching->digests.count) {
        for (size_t i = 0; i < json_array_size(files); i++) {
            const json_t *file = json_array_get(files, i);
            *map_slot(&matching->arena, &matching->digests, doc_bytes(doc_at(file, "path"))) =
                (void *)doc_text(file, "sha256");
        }
    }
    return map_get(&matching->digests, bytes_str(path));
}

static bool same_digest(const char *a, const char *b)
{
    return a && b && strcasecmp(a, b) == 0;
}

static bool path_matches(struct matching *matching, const char *pattern, const char *path)
{
    struct bytes wanted = bytes_str(pattern);
    bytes_consume(&wanted, BYTES("./"));
    if (bytes_is(wanted, path))
        return true;
    int flags = FNM_PATHNAME | FNM_NOESCAPE;
    if (bytes_ends(wanted, BYTES("/"))) {
        wanted.size--;
        flags |= FNM_LEADING_DIR;
    }
    return fnmatch(arena_string(&matching->arena, wanted), path, flags) == 0;
}

/* A finding about a dependency names it; any other is about the subject itself. */
static bool package_matches(const struct matching *matching, const char *spec,
                            const json_t *finding)
{
    struct bytes name = doc_bytes(doc_at(matching->subject, "package.name"));
    struct bytes version = doc_bytes(doc_at(matching->subject, "package.version"));
    if (doc_at(finding, "package"))
        name = waiver_package_name(doc_bytes(doc_at(finding, "package")), &version);
    struct bytes wanted_version;
    return bytes_equal(waiver_package_name(bytes_str(spec), &wanted_version), name) &&
           (!wanted_version.size || bytes_equal(wanted_version, version));
}

static bool names_artifact(const struct matching *matching, const json_t *waiver)
{
    return same_digest(doc_text(waiver, "sha256"), doc_text(matching->subject, "artifact.sha256"));
}

static bool covers_file(struct matching *matching, const json_t *waiver, const char *path)
{
    const char *pattern = doc_text(waiver, "path");
    const char *sha256 = doc_text(waiver, "sha256");
    if (pattern && !(path && path_matches(matching, pattern, path)))
        return false;
    return !sha256 || names_artifact(matching, waiver) ||
           (path && same_digest(sha256, digest_of_file(matching, path)));
}

static bool covers(struct matching *matching, const json_t *waiver, const json_t *finding)
{
    const char *package = doc_text(waiver, "package");
    if (!doc_text_is(finding, "rule", doc_text(waiver, "rule")) ||
        (package && !package_matches(matching, package, finding)))
        return false;
    /* One finding may stand for many files, and accepting one of them must not hide the rest. */
    const json_t *paths = doc_at(finding, "paths");
    for (size_t i = 0; i < json_array_size(paths); i++)
        if (!covers_file(matching, waiver, json_string_value(json_array_get(paths, i))))
            return false;
    return json_array_size(paths) || covers_file(matching, waiver, doc_text(finding, "path"));
}

static void note_expired(json_t *notes, const json_t *waiver)
{
    report_finding(notes, rule_named("waiver.expired"), NULL, "the waiver for %s ended on %s",
                   doc_text(waiver, "rule"), doc_text(waiver, "expires"));
}

/* Only a whole inspection shows that a finding is gone. */
static bool should_match(const struct matching *matching, const json_t *waiver)
{
    const char *package = doc_text(waiver, "package");
    return doc_at(matching->document, "natives") && matching->subject == matching->document &&
           json_is_true(doc_at(matching->document, "complete")) &&
           (package ? package_matches(matching, package, NULL) : names_artifact(matching, waiver));
}

static void apply_one(struct matching *matching, json_t *waiver, json_t *notes)
{
    const json_t *findings = doc_at(matching->document, "findings");
    bool expired = waiver_has_expired(waiver);
    bool matched = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        if (!covers(matching, waiver, finding))
            continue;
        matched = true;
        if (!expired && !doc_at(finding, "waiver"))
            json_object_set(finding, "waiver", waiver);
    }
    if (matched && expired)
        note_expired(notes, waiver);
    else if (!matched && should_match(matching, waiver))
        report_finding(notes, rule_named("waiver.unused"), NULL,
                       "the waiver for %s matches no finding", doc_text(waiver, "rule"));
}

/* Clears what an earlier run's waivers left. */
static void forget(json_t *findings)
{
    for (size_t i = json_array_size(findings); i--;) {
        json_t *finding = json_array_get(findings, i);
        json_object_del(finding, "waiver");
        if (bytes_starts(doc_bytes(doc_at(finding, "rule")), BYTES("waiver.")))
            json_array_remove(findings, i);
    }
}

static void judge_stored(struct matching *matching, json_t *notes)
{
    const json_t *findings = doc_at(matching->document, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        const json_t *waiver = doc_at(finding, "waiver");
        if (!waiver)
            continue;
        struct error ignored;
        bool applies = waiver_check(waiver, &ignored) && covers(matching, waiver, finding);
        bool expired = applies && waiver_has_expired(waiver);
        if (expired)
            note_expired(notes, waiver);
        if (!applies || expired)
            json_object_del(finding, "waiver");
    }
}

void waivers_apply(const json_t *waivers, json_t *document)
{
    bool diff = doc_text_is(document, "schema", SCHEMA_DIFF);
    struct matching matching = {.document = document,
                                .subject = diff ? doc_at(document, "new") : document};
    json_t *notes = doc_adopt(&matching.arena, report_new(""));
    if (waivers)
        forget(doc_at(document, "findings"));
    else
        judge_stored(&matching, notes);
    for (size_t i = 0; i < json_array_size(waivers); i++)
        apply_one(&matching, json_array_get(waivers, i), notes);

    if (json_array_size(doc_at(notes, "findings"))) {
        report_merge(document, notes);
        report_close(document);
    }
    arena_free(&matching.arena);
}
