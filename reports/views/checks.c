/* Who vouches: the checks, provenance, bundled lists, and the binaries that nothing covers. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

enum { PATHS_SHOWN = 3 };

static enum tone tone_of(const json_t *check)
{
    if (doc_text_is(check, "status", "mismatch"))
        return TONE_BAD;
    if (doc_text_is(check, "status", "verified"))
        return json_is_true(doc_at(check, "weak")) ? TONE_WARN : TONE_GOOD;
    return json_is_true(doc_at(check, "requested")) ? TONE_WARN : TONE_QUIET;
}

static void add_checks(struct page *page, const json_t *checks, const char *status,
                       const char *label)
{
    const char *key = NULL;
    size_t i;
    const json_t *check;
    json_array_foreach (checks, i, check) {
        if (!doc_text_is(check, "status", status))
            continue;
        /* The registry signs twice, and the two fit one line. */
        bool repeats =
            doc_text_is(check, "id", "publish-attestation") && doc_text_is(check, "key", key);
        key = doc_text(check, "key");
        if (repeats) {
            page_add(page, TONE_PLAIN, ", as is the publish attestation");
            continue;
        }
        page_field(page, label, tone_of(check), "%s", page_value(page, check, "id"));
        page_add(page, TONE_PLAIN, ": %s", page_value(page, check, "detail"));
        label = "";
    }
}

/* What nobody asked for and nobody offered shares one line. */
static void add_unavailable(struct page *page, const json_t *checks)
{
    const char *label = "Unverified";
    bool shared = false;
    for (int requested = 1; requested >= 0; requested--) {
        size_t i;
        const json_t *check;
        json_array_foreach (checks, i, check) {
            if (!doc_text_is(check, "status", "unavailable") ||
                json_is_true(doc_at(check, "requested")) != requested)
                continue;
            if (!shared)
                page_field(page, label, tone_of(check), "%s", page_value(page, check, "id"));
            else
                page_add(page, TONE_QUIET, "; %s", page_value(page, check, "id"));
            page_add(page, requested ? TONE_PLAIN : TONE_QUIET, " unavailable: %s",
                     page_value(page, check, "detail"));
            shared = !requested;
            label = "";
        }
    }
}

/* A workflow's address repeats the repository and ref that are shown beside it. */
static struct bytes short_workflow(const json_t *provenance)
{
    struct bytes workflow = doc_bytes(doc_at(provenance, "workflow"));
    struct bytes rest = workflow;
    if (bytes_consume(&rest, doc_bytes(doc_at(provenance, "repository"))) &&
        bytes_consume(&rest, BYTES("/")))
        return bytes_until(rest, '@');
    return workflow;
}

static void add_build(struct page *page, const json_t *report)
{
    size_t count = json_array_size(doc_at(report, "provenance"));
    const json_t *provenance = json_array_get(doc_at(report, "provenance"), 0);
    if (count > 1)
        page_field(page, "Built", TONE_PLAIN, "%zu attestations; see Provenance", count);
    else if (doc_text(provenance, "repository"))
        page_field(page, "Built", TONE_PLAIN, "commit %s by %.*s",
                   page_value(page, provenance, "commit"), BYTES_ARG(short_workflow(provenance)));
}

static void add_lists(struct page *page, const json_t *lists)
{
    size_t sboms = 0;
    size_t others = 0;
    size_t matched = 0;
    size_t mismatched = 0;
    size_t i;
    const json_t *list;
    json_array_foreach (lists, i, list) {
        if (json_is_true(doc_at(list, "secondhand")))
            continue;
        *(doc_text_is(list, "type", "sbom") ? &sboms : &others) += 1;
        matched += (size_t)doc_integer(list, "matched");
        mismatched += json_array_size(doc_at(list, "mismatched"));
    }
    if (!sboms && !others)
        return;
    page_field(page, "Lists", TONE_PLAIN,
               "%s%s%s: ", sboms ? page_count(page, sboms, "SBOM", "SBOMs") : "",
               sboms && others ? ", " : "",
               others ? page_count(page, others, "checksum list", "checksum lists") : "");
    if (mismatched)
        page_add(page, TONE_BAD, "%s, ",
                 page_count(page, mismatched, "entry differs", "entries differ"));
    page_add(page, TONE_PLAIN, "%s", page_count(page, matched, "entry matches", "entries match"));
    page_add(page, TONE_QUIET, " (this shows consistency, not origin)");
}

static void add_vouching(struct page *page, const json_t *vouching)
{
    static const char *const ways[][2] = {
        {"signature", "by a signature"},
        {"sbom", "matched by an SBOM"},
        {"checksum", "by a checksum list"},
    };
    const json_t *unvouched = doc_at(vouching, "unvouched");
    size_t binaries = (size_t)doc_integer(vouching, "binaries");
    if (!binaries)
        return;
    if (json_array_size(unvouched) >= binaries) {
        page_field(page, "Vouched", TONE_WARN, "no signature or bundled list vouches for %s%s",
                   binaries == 1 ? "" : "any of the ",
                   binaries == 1 ? page_join(page, unvouched, 1)
                                 : page_count(page, binaries, "binary", "binaries"));
        return;
    }
    page_field(page, "Vouched", TONE_PLAIN, "%zu of %s", binaries - json_array_size(unvouched),
               page_count(page, binaries, "binary", "binaries"));
    const char *separator = ": ";
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (!doc_integer(vouching, ways[i][0]))
            continue;
        page_add(page, TONE_PLAIN, "%s%s %s", separator, page_value(page, vouching, ways[i][0]),
                 ways[i][1]);
        separator = ", ";
    }
    if (json_array_size(unvouched))
        page_field(page, "", TONE_WARN, "nothing vouches for %s",
                   page_join(page, unvouched, PATHS_SHOWN));
}

static void summary(struct page *page, const json_t *report)
{
    const json_t *checks = doc_at(report, "checks");
    add_checks(page, checks, "mismatch", "Mismatch");
    add_checks(page, checks, "verified", "Verified");
    add_build(page, report);
    add_unavailable(page, checks);
    add_lists(page, doc_at(report, "lists"));
    add_vouching(page, doc_at(report, "vouching"));
}

static void detail_provenance(struct page *page, const json_t *provenance)
{
    static const char *const fields[][2] = {
        {"Repository", "repository"},
        {"Commit", "commit"},
        {"Ref", "ref"},
        {"Workflow", "workflow"},
        {"Run", "run"},
        {"Runner", "runner"},
        {"Signer", "signer"},
        {"Issuer", "issuer"},
        {"Subject", "subject"},
        {"Predicate", "predicate"},
        {"Signed", "signed_at"},
        {"Rekor", "log_index"},
        {"Root", "root"},
    };
    page_section(page, "Provenance");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        page_value_field(page, fields[i][0], provenance, fields[i][1]);
}

static void detail_lists(struct page *page, const json_t *lists)
{
    if (!json_array_size(lists))
        return;
    page_section(page, "Bundled lists");
    page_table(page, "List", "Format", "Match", "Differ", "Not shipped", "Components", NULL);
    size_t i;
    const json_t *list;
    json_array_foreach (lists, i, list) {
        const json_t *mismatched = doc_at(list, "mismatched");
        page_add(page, TONE_PLAIN, "%s", page_value(page, list, "path"));
        page_add(page, TONE_PLAIN, "%s%s%s", page_value(page, list, "format"),
                 json_is_true(doc_at(list, "weak")) ? ", weak digests" : "",
                 json_is_true(doc_at(list, "secondhand")) ? ", second-hand" : "");
        page_add(page, TONE_PLAIN, "%s", page_value(page, list, "matched"));
        page_add(page, json_array_size(mismatched) ? TONE_BAD : TONE_PLAIN, "%s",
                 json_array_size(mismatched) ? page_join(page, mismatched, PATHS_SHOWN) : "0");
        page_add(page, TONE_PLAIN, "%s", page_value(page, list, "absent"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, list, "components"));
    }
}

static void detail_vouching(struct page *page, const json_t *vouching)
{
    size_t i;
    const json_t *item;
    if (json_array_size(doc_at(vouching, "unvouched")))
        page_section(page, "Binaries that nothing vouches for");
    json_array_foreach (doc_at(vouching, "unvouched"), i, item)
        page_line(page, TONE_PLAIN, "%s", page_value(page, item, NULL));

    page_rows(page, "Components in binaries that no SBOM lists",
              doc_at(vouching, "components_omitted"),
              PAGE_COLUMNS("Component", "name", "Version", "version", "Ecosystem", "ecosystem"));
}

static void detail(struct page *page, const json_t *report)
{
    size_t i;
    const json_t *provenance;
    json_array_foreach (doc_at(report, "provenance"), i, provenance)
        detail_provenance(page, provenance);
    detail_lists(page, doc_at(report, "lists"));
    detail_vouching(page, doc_at(report, "vouching"));
}

const struct view checks_view = {summary, detail};
