/* The outcome, the findings, and what was not done. */
#include "formats/base/doc.h"
#include "inspect/model/report.h"
#include "reports/views/views.h"

enum { SUMMARY_ROWS = 8, SUMMARY_ROWS_A_RULE = 2, SUMMARY_WIDTH = 240, SUMMARY_OMISSIONS = 5 };

enum tone view_severity_tone(const json_t *finding)
{
    static const enum tone tones[] = {
        [SEVERITY_INFO] = TONE_QUIET,
        [SEVERITY_LOW] = TONE_PLAIN,
        [SEVERITY_MEDIUM] = TONE_WARN,
        [SEVERITY_HIGH] = TONE_BAD,
    };
    return finding_is_waived(finding) ? TONE_QUIET : tones[finding_severity(finding)];
}

/* True if a check failed, or was asked for and could not be made. */
static bool add_failed_checks(struct page *page, const json_t *document)
{
    size_t mismatched = 0;
    size_t missed = 0;
    size_t i;
    const json_t *check;
    json_array_foreach (doc_at(document, "checks"), i, check) {
        mismatched += doc_text_is(check, "status", "mismatch");
        missed +=
            doc_text_is(check, "status", "unavailable") && json_is_true(doc_at(check, "requested"));
    }
    if (mismatched)
        page_add(page, TONE_BAD, "MISMATCH in %s; ",
                 page_count(page, mismatched, "check", "checks"));
    if (missed)
        page_add(page, TONE_WARN, "%s UNAVAILABLE; ",
                 page_count(page, missed, "requested check", "requested checks"));
    return mismatched || missed;
}

/*
 * Names the checks that hold. An inspection names only those that were asked for, since the word
 * would otherwise read as a verdict on the package.
 */
static void add_verified(struct page *page, const json_t *document)
{
    bool inspection = doc_at(document, "files") || doc_at(document, "tree");
    bool any = false;
    bool lacks_origin = false;
    size_t i;
    const json_t *check;
    json_array_foreach (doc_at(document, "checks"), i, check) {
        lacks_origin |= doc_text_is(check, "id", "origin");
        if (!doc_text_is(check, "status", "verified") ||
            (inspection && !json_is_true(doc_at(check, "requested"))))
            continue;
        bool weak = json_is_true(doc_at(check, "weak"));
        page_add(page, weak ? TONE_WARN : TONE_GOOD, "%s%s%s", any ? ", " : "verified ",
                 page_value(page, check, "id"), weak ? " (weak)" : "");
        any = true;
    }
    if (any && lacks_origin)
        page_add(page, TONE_WARN, ", but not the origin");
    if (any)
        page_add(page, TONE_PLAIN, "; ");
}

void view_outcome(struct page *page, const json_t *document)
{
    size_t counts[SEVERITY_NONE + 1] = {0};
    size_t i;
    const json_t *finding;
    json_array_foreach (doc_at(document, "findings"), i, finding)
        counts[finding_is_waived(finding) ? SEVERITY_NONE : finding_severity(finding)]++;

    page_field(page, "Result", TONE_PLAIN, "%s", "");
    bool failed = add_failed_checks(page, document);
    bool complete = json_is_true(doc_at(document, "complete"));
    if (complete && !failed && !counts[SEVERITY_HIGH])
        add_verified(page, document);
    if (complete)
        page_add(page, TONE_PLAIN, "complete; ");
    else
        page_add(page, TONE_BAD, "INCOMPLETE, not everything was read; ");
    page_add(page, counts[SEVERITY_HIGH] ? TONE_BAD : TONE_PLAIN, "%zu high",
             counts[SEVERITY_HIGH]);
    page_add(page, TONE_PLAIN, ", ");
    page_add(page, counts[SEVERITY_MEDIUM] ? TONE_WARN : TONE_PLAIN, "%zu medium",
             counts[SEVERITY_MEDIUM]);
    page_add(page, TONE_PLAIN, " and %s",
             page_count(page, counts[SEVERITY_LOW], "low finding", "low findings"));
    if (counts[SEVERITY_NONE])
        page_add(page, TONE_PLAIN, "; %zu waived", counts[SEVERITY_NONE]);
}

static void add_finding(struct page *page, const json_t *finding, size_t width)
{
    const char *place = page_place(page, finding);
    const char *message = page_value(page, finding, "message");
    /* A finding about several paths may list them itself, after a colon. */
    if (doc_at(finding, "paths") &&
        strstr(arena_printf(&page->arena, "%s,", page_clip(page, message, width)),
               arena_printf(&page->arena, ": %s,", place)))
        place = "";
    const char *text = arena_printf(&page->arena, "%s%s%s", place, *place ? ": " : "", message);
    page_add(page, view_severity_tone(finding), "%s", page_value(page, finding, "severity"));
    page_add(page, TONE_QUIET, "%s", page_value(page, finding, "rule"));
    if (finding_is_waived(finding))
        page_add(page, TONE_QUIET, "waived (%s): %s", page_value(page, finding, "waiver.reason"),
                 page_clip(page, text, width));
    else
        page_add(page, TONE_PLAIN, "%s", page_clip(page, text, width));
}

static void summarise_findings(struct page *page, const json_t *document)
{
    const json_t *findings = doc_at(document, "findings");
    size_t shown = 0;
    size_t run = 0;
    size_t i;
    const json_t *finding;
    json_array_foreach (findings, i, finding) {
        bool repeats =
            json_equal(doc_at(finding, "rule"), doc_at(json_array_get(findings, i - 1), "rule"));
        run = repeats ? run + 1 : 1;
        /* Many findings of one rule must not crowd out the next rule. */
        if (shown == SUMMARY_ROWS ||
            (run > SUMMARY_ROWS_A_RULE && json_array_size(findings) > SUMMARY_ROWS))
            continue;
        if (shown++ == 0) {
            page_section(page, "Findings");
            page_table(page, "", "", "", NULL);
        }
        add_finding(page, finding, SUMMARY_WIDTH);
    }
    if (shown < json_array_size(findings))
        page_line(page, TONE_QUIET, "and %s; --verbose lists them all",
                  page_count(page, json_array_size(findings) - shown, "more", "more"));
}

static void list_findings(struct page *page, const json_t *document)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (doc_at(document, "findings"), i, finding) {
        if (i == 0) {
            page_section(page, "Findings");
            page_table(page, "Severity", "Rule", "Evidence", NULL);
        }
        add_finding(page, finding, SIZE_MAX);
    }
}

const struct view findings_view = {summarise_findings, list_findings};

static void add_omissions(struct page *page, const json_t *document, size_t most)
{
    const json_t *omissions = doc_at(document, "not_checked");
    bool inspection = doc_text_is(document, "schema", SCHEMA_REPORT) ||
                      doc_text_is(document, "schema", SCHEMA_DIFF);
    if (!inspection && !json_array_size(omissions))
        return;
    page_section(page, "Not done");
    if (inspection)
        page_line(page, TONE_QUIET, "Nothing was installed, and nothing was executed.");
    size_t count = json_array_size(omissions);
    size_t shown = count > most ? most - 1 : count;
    for (size_t i = 0; i < shown; i++)
        page_line(page, TONE_QUIET, "%s", page_value(page, json_array_get(omissions, i), NULL));
    if (shown < count)
        page_line(page, TONE_QUIET, "And %zu more things; --verbose lists them.", count - shown);
}

static void summarise_omissions(struct page *page, const json_t *document)
{
    add_omissions(page, document, SUMMARY_OMISSIONS);
}

static void list_omissions(struct page *page, const json_t *document)
{
    add_omissions(page, document, SIZE_MAX);
}

const struct view omissions_view = {summarise_omissions, list_omissions};
