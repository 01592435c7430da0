#include "formats/base/doc.h"
#include "reports/views/card_parts.h"
#include "reports/views/views.h"

enum { VALUE_MOST = 40 };

static void add_side(struct page *page, const char *label, const json_t *side)
{
    page_field(page, label, doc_text_is(side, "verdict", "contained") ? TONE_GOOD : TONE_WARN, "%s",
               page_value(page, side, "verdict"));
    page_add(page, TONE_PLAIN, ": %s, backend %s, on %s %s", card_part_subject(page, side),
             page_value(page, side, "backend"), page_value(page, side, "host.os"),
             page_value(page, side, "host.kernel"));
    page_field(page, "", TONE_QUIET, "%s", page_value(page, side, "artifact.sha256"));
}

static const char *value_or(struct page *page, const json_t *row, const char *key,
                            const char *absent)
{
    const json_t *value = doc_at(row, key);
    const char *text =
        json_is_array(value) ? page_join(page, value, 0) : page_value(page, value, NULL);
    return *text ? page_clip(page, text, VALUE_MOST) : absent;
}

static void add_tests(struct page *page, const json_t *tests)
{
    page_section(page, "Changed outcomes");
    page_table(page, "Test", "Expected", "Old", "New", NULL);
    size_t i;
    const json_t *test;
    json_array_foreach (tests, i, test) {
        page_add(page, TONE_PLAIN, "%s", page_value(page, test, "id"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, test, "expected"));
        page_add(page, TONE_PLAIN, "%s", value_or(page, test, "old", "not tested"));
        page_add(page, doc_text_is(test, "new", "blocked") ? TONE_GOOD : TONE_WARN, "%s",
                 value_or(page, test, "new", "not tested"));
    }
}

static void add_changes(struct page *page, const json_t *changes)
{
    page_section(page, "Other changes");
    page_table(page, "What", "Old", "New", NULL);
    size_t i;
    const json_t *change;
    json_array_foreach (changes, i, change) {
        page_add(page, TONE_PLAIN, "%s", page_value(page, change, "key"));
        page_add(page, TONE_QUIET, "%s", value_or(page, change, "old", "none"));
        page_add(page, TONE_PLAIN, "%s", value_or(page, change, "new", "none"));
    }
}

static void summary(struct page *page, const json_t *diff)
{
    const json_t *tests = doc_at(diff, "tests");
    page_title(page, "Two trial receipts compared");
    add_side(page, "Old", doc_at(diff, "old"));
    add_side(page, "New", doc_at(diff, "new"));
    page_field(page, "Tests", TONE_PLAIN, "%s changed",
               page_count(page, json_array_size(tests), "outcome", "outcomes"));
    view_outcome(page, diff);
    if (json_array_size(tests))
        add_tests(page, tests);
    if (json_array_size(doc_at(diff, "changes")))
        add_changes(page, doc_at(diff, "changes"));
}

const struct view receipt_diff_view = {summary};
