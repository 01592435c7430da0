#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "formats/npm/spec.h"
#include "inspect/model/report.h"
#include "inspect/waivers/entry.h"
#include "inspect/waivers/waivers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

struct matching {
    struct arena arena;
    const json_t *subject; /* holds `package` and `artifact`: a report, or a diff's new side */
    struct map digests;    /* path to SHA-256, filled when first needed */
    json_t *notes;         /* findings about the waivers */
};

/* One of the things that a finding stands for. Either member may be NULL. */
struct item {
    const json_t *dependency; /* "name@version", if it is not the subject itself */
    const char *path;
};

static const char *digest_of_file(struct matching *matching, const char *path)
{
    const json_t *files = doc_at(matching->subject, "files");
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

static bool path_matches(const char *pattern, const char *path)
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
    char *glob = memory_printf("%.*s", BYTES_ARG(wanted));
    bool matches = fnmatch(glob, path, flags) == 0;
    free(glob);
    return matches;
}

static bool package_matches(const struct matching *matching, const char *spec, struct item item)
{
    struct bytes name = doc_bytes(doc_at(matching->subject, "package.name"));
    struct bytes version = doc_bytes(doc_at(matching->subject, "package.version"));
    if (item.dependency) {
        version = doc_bytes(item.dependency);
        name = spec_take_name(&version);
    }
    struct bytes wanted_version = bytes_str(spec);
    return bytes_equal(spec_take_name(&wanted_version), name) &&
           (!wanted_version.size || bytes_equal(wanted_version, version));
}

static bool digest_matches(struct matching *matching, const char *sha256, struct item item)
{
    /*
     * A lockfile's digest pins its packages. A package's does not pin what its ranges will bring.
     */
    if (item.dependency && !doc_text(matching->subject, "tree.lockfile"))
        return false;
    return same_digest(sha256, doc_text(matching->subject, "artifact.sha256")) ||
           (item.path && same_digest(sha256, digest_of_file(matching, item.path)));
}

static bool covers(struct matching *matching, const json_t *waiver, struct item item)
{
    const char *package = doc_text(waiver, "package");
    const char *pattern = doc_text(waiver, "path");
    const char *sha256 = doc_text(waiver, "sha256");
    return (!package || package_matches(matching, package, item)) &&
           (!pattern || (item.path && path_matches(pattern, item.path))) &&
           (!sha256 || digest_matches(matching, sha256, item));
}

/* A finding has a `path` or `paths`, and may have a `package` or `packages`; never both lists. */
static size_t item_count(const json_t *finding)
{
    size_t listed =
        json_array_size(doc_at(finding, "paths")) + json_array_size(doc_at(finding, "packages"));
    return listed ? listed : 1;
}

static struct item item_at(const json_t *finding, size_t index)
{
    const json_t *paths = doc_at(finding, "paths");
    const json_t *dependency = json_array_get(doc_at(finding, "packages"), index);
    return (struct item){dependency ? dependency : doc_at(finding, "package"),
                         json_array_size(paths) ? json_string_value(json_array_get(paths, index))
                                                : doc_text(finding, "path")};
}

/* A waiver, and what has become of it. */
struct candidate {
    json_t *waiver;
    bool expired;
    bool matched;
    const json_t *last_accepted;
};

struct candidates {
    struct candidate *items;
    size_t count;
};

static void add_candidate(struct matching *matching, struct candidates *candidates, json_t *waiver)
{
    struct error ignored;
    if (waiver_check(waiver, &ignored))
        *LIST_PUSH(&matching->arena, candidates) = (struct candidate){
            doc_adopt(&matching->arena, json_incref(waiver)), waiver_has_expired(waiver)};
}

/* False if no waiver in force covers the item. Adds to `used` each that does, once. */
static bool accept(struct matching *matching, struct candidates candidates, const json_t *finding,
                   struct item item, json_t *used)
{
    bool accepted = false;
    for (size_t i = 0; i < candidates.count; i++) {
        struct candidate *candidate = &candidates.items[i];
        if (!doc_text_is(finding, "rule", doc_text(candidate->waiver, "rule")) ||
            !covers(matching, candidate->waiver, item))
            continue;
        candidate->matched = true;
        if (candidate->expired)
            continue;
        if (candidate->last_accepted != finding)
            json_array_append(used, candidate->waiver);
        candidate->last_accepted = finding;
        accepted = true;
    }
    return accepted;
}

/* Accepting one of the files or packages that a finding stands for must not hide the rest. */
static void judge(struct matching *matching, struct candidates candidates, json_t *finding)
{
    json_t *used = json_array();
    bool all = true;
    for (size_t i = 0; i < item_count(finding); i++)
        all &= accept(matching, candidates, finding, item_at(finding, i), used);
    json_object_del(finding, "waiver");
    json_object_del(finding, "waivers");
    if (all)
        json_object_set(finding, "waiver", json_array_get(used, 0));
    if (all && json_array_size(used) > 1)
        json_object_set(finding, "waivers", used);
    json_decref(used);
}

/* Only a whole inspection of what a waiver names shows that its finding is gone. */
static bool should_have_matched(struct matching *matching, const json_t *waiver)
{
    const char *package = doc_text(waiver, "package");
    return doc_at(matching->subject, "files") && doc_at(matching->subject, "mechanisms") &&
           json_is_true(doc_at(matching->subject, "complete")) &&
           (package ? package_matches(matching, package, (struct item){0})
                    : digest_matches(matching, doc_text(waiver, "sha256"), (struct item){0}));
}

static void note_idle(struct matching *matching, struct candidates candidates)
{
    for (size_t i = 0; i < candidates.count; i++) {
        const struct candidate *candidate = &candidates.items[i];
        const char *rule = doc_text(candidate->waiver, "rule");
        if (candidate->matched && candidate->expired)
            report_finding(matching->notes, rule_named("waiver.expired"), NULL,
                           "the waiver for %s ended on %s", rule,
                           doc_text(candidate->waiver, "expires"));
        else if (!candidate->matched && should_have_matched(matching, candidate->waiver))
            report_finding(matching->notes, rule_named("waiver.unused"), NULL,
                           "the waiver for %s matches no finding", rule);
    }
}

static void judge_by_file(struct matching *matching, const json_t *waivers, json_t *findings)
{
    struct candidates candidates = {0};
    for (size_t i = 0; i < json_array_size(waivers); i++)
        add_candidate(matching, &candidates, json_array_get(waivers, i));
    for (size_t i = json_array_size(findings); i--;) {
        json_t *finding = json_array_get(findings, i);
        /* What an earlier run said of its own waivers no longer holds. */
        if (bytes_starts(doc_bytes(doc_at(finding, "rule")), BYTES("waiver.")))
            json_array_remove(findings, i);
        else
            judge(matching, candidates, finding);
    }
    note_idle(matching, candidates);
}

static void judge_by_stored(struct matching *matching, json_t *finding)
{
    struct candidates candidates = {0};
    const json_t *several = doc_at(finding, "waivers");
    for (size_t i = 0; i < json_array_size(several); i++)
        add_candidate(matching, &candidates, json_array_get(several, i));
    if (!several)
        add_candidate(matching, &candidates, doc_at(finding, "waiver"));
    judge(matching, candidates, finding);
    note_idle(matching, candidates);
}

void waivers_apply(const json_t *waivers, json_t *document)
{
    struct matching matching = {.subject =
                                    doc_at(document, "new") ? doc_at(document, "new") : document,
                                .notes = json_object()};
    json_t *findings = doc_at(document, "findings");
    if (waivers)
        judge_by_file(&matching, waivers, findings);
    for (size_t i = 0; !waivers && i < json_array_size(findings); i++)
        if (doc_at(json_array_get(findings, i), "waiver"))
            judge_by_stored(&matching, json_array_get(findings, i));

    if (json_object_size(matching.notes)) {
        report_merge(document, matching.notes);
        report_close(document);
    }
    json_decref(matching.notes);
    arena_free(&matching.arena);
}
