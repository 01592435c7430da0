/*
 * What each kind of document says. A `summary` is the answers, which must fit one screen together;
 * a `detail` is everything else, in sections. A view says nothing about keys that are absent, and
 * must survive any JSON, since a saved report may have been edited.
 */
#pragma once

#include "reports/page.h"

struct view {
    void (*summary)(struct page *page, const json_t *document);
    void (*detail)(struct page *page, const json_t *document);
};

/* Whole documents, each starting with its title. */
extern const struct view report_view, diff_view, card_view, receipt_view, receipt_diff_view;

/* The parts of report_view. Their summaries are fields. */
extern const struct view digests_view, package_view, tree_view, natives_view, api_view,
    scripts_view, mechanisms_view, checks_view, files_view;

/* Sections that reports and diffs share: the findings, and what was not done. */
extern const struct view findings_view, omissions_view;

/*
 * A whole document: its summary, its findings, with `detail` the rest, and last what was not done.
 * The findings and omissions are added here, so a document's own view leaves them out.
 */
void view_document(struct page *page, const json_t *document, bool detail);
/* Adds a field that says how the document's checks and findings came out. */
void view_outcome(struct page *page, const json_t *document);
enum tone view_severity_tone(const json_t *finding);
