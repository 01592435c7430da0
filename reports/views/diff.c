/* Two releases compared: what a reviewer must see first, the files last. */
#include "formats/base/memory.h"
#include "reports/views/diff_sheet.h"
#include "reports/views/views.h"

enum { WIDEST_NAME = 214, NAMED_OMISSIONS = 5 };

static void show_install(struct sheet *sheet)
{
    sheet_changes(sheet, TONE_WARN, sheet_at(sheet, "install_scripts"));
    sheet_list(sheet, "~", "runs", TONE_WARN, sheet_at(sheet, "install_files"));
}

static void show_reach(struct sheet *sheet)
{
    if (json_is_true(sheet_at(sheet, "complete")) && sheet_count(sheet->diff, "capability_files") &&
        !sheet_count(sheet->diff, "capabilities.added")) {
        sheet_row(sheet);
        page_add(sheet->page, TONE_PLAIN, "no capability that the package did not have");
    }
    sheet_delta(sheet, "", TONE_WARN, sheet_at(sheet, "capabilities"));
    sheet_list(sheet, "+", "commands", TONE_WARN, sheet_at(sheet, "commands.added"));
    sheet_list(sheet, "+", "uses", TONE_PLAIN, sheet_at(sheet, "uses.added"));
    sheet_list(sheet, "+", "variables", TONE_PLAIN, sheet_at(sheet, "env.added"));
    size_t i;
    const json_t *item;
    json_array_foreach (sheet_at(sheet, "capability_files"), i, item)
        sheet_list(
            sheet, "+",
            arena_printf(&sheet->page->arena, "%s in", page_value(sheet->page, item, "name")),
            TONE_PLAIN, doc_at(item, "paths"));
    if (sheet->full) {
        sheet_list(sheet, "-", "commands", TONE_PLAIN, sheet_at(sheet, "commands.removed"));
        sheet_list(sheet, "-", "uses", TONE_PLAIN, sheet_at(sheet, "uses.removed"));
        sheet_list(sheet, "-", "variables", TONE_PLAIN, sheet_at(sheet, "env.removed"));
    }
}

static void show_hosts(struct sheet *sheet)
{
    sheet_delta(sheet, "", TONE_WARN, sheet_at(sheet, "hosts"));
}

static int rank_of(const json_t *dependency)
{
    if (json_is_null(doc_at(dependency, "old")))
        return 0;
    return doc_text_is(dependency, "direction", "down") ? 1 : 2;
}

static int compare_dependencies(const json_t *a, const json_t *b)
{
    return rank_of(a) - rank_of(b);
}

static void show_dependencies(struct sheet *sheet)
{
    json_t *shown = doc_adopt(&sheet->page->arena, json_array());
    size_t i;
    json_t *change;
    json_array_foreach (sheet_at(sheet, "dependencies"), i, change)
        if (sheet->full || !doc_text_is(change, "kind", "dev"))
            json_array_append(shown, change);
    doc_sort(shown, compare_dependencies);
    size_t count = json_array_size(shown);
    for (i = 0; i < count && sheet_has_room(sheet, i, count); i++) {
        change = json_array_get(shown, i);
        sheet_change(sheet, json_is_null(doc_at(change, "old")) ? TONE_WARN : TONE_PLAIN, change);
        if (!doc_text_is(change, "kind", "runtime"))
            page_add(sheet->page, TONE_QUIET, " (%s)", page_value(sheet->page, change, "kind"));
        if (doc_text_is(change, "direction", "down"))
            page_add(sheet->page, TONE_WARN, " (went down)");
    }
    size_t hidden = sheet_count(sheet->diff, "dependencies") - count;
    if (hidden) {
        sheet_row(sheet);
        page_add(sheet->page, TONE_QUIET, "%s for development only",
                 page_count(sheet->page, hidden, "change", "changes"));
    }
}

static void show_export(struct sheet *sheet, const json_t *change)
{
    if (json_equal(doc_at(change, "old"), doc_at(change, "new"))) {
        sheet_row(sheet);
        page_add(sheet->page, TONE_PLAIN, "~ %s", page_value(sheet->page, change, "name"));
    } else {
        sheet_change(sheet, TONE_PLAIN, change);
    }
    if (json_is_true(doc_at(change, "deprecated")))
        page_add(sheet->page, TONE_WARN, " (now deprecated)");
    sheet_delta(sheet, "  members", TONE_PLAIN, doc_at(change, "members"));
    sheet_delta(sheet, "  values", TONE_PLAIN, doc_at(change, "values"));
}

static void show_entry(struct sheet *sheet, const json_t *entry, bool with_names)
{
    struct page *page = sheet->page;
    sheet_row(sheet);
    page_add(page, TONE_PLAIN, "\"%s\"", page_value(page, entry, "entry"));
    if (!doc_text_is(entry, "status", "changed"))
        page_add(page, TONE_PLAIN, " is %s",
                 doc_text_is(entry, "status", "added") ? "new" : "gone");
    if (sheet_any(entry))
        page_add(page, TONE_PLAIN, ": ");
    sheet_add_counts(page, entry);
    size_t values = sheet_count(entry, "removed_at_run_time");
    if (values && values < sheet_count(entry, "removed"))
        page_add(page, TONE_PLAIN, "; %zu of the removed existed at run time", values);
    if (!with_names)
        return;
    sheet_list(sheet, "+", "", TONE_PLAIN, doc_at(entry, "added"));
    sheet_list(sheet, "-", "", TONE_WARN, doc_at(entry, "removed"));
    if (!sheet->full)
        sheet_list(sheet, "~", "", TONE_PLAIN, doc_at(entry, "changed"));
    for (size_t i = 0; sheet->full && i < sheet_count(entry, "details"); i++)
        show_export(sheet, json_array_get(doc_at(entry, "details"), i));
    sheet_delta(sheet, "everything from", TONE_PLAIN, doc_at(entry, "unresolved"));
    sheet_delta(sheet, "under require", TONE_PLAIN, doc_at(entry, "require"));
}

static void show_api(struct sheet *sheet)
{
    size_t count = sheet_count(sheet->diff, "api");
    for (size_t i = 0; i < count && sheet_has_room(sheet, i, count); i++)
        show_entry(sheet, json_array_get(sheet_at(sheet, "api"), i), sheet->full || count <= 2);
    sheet_delta(sheet, "C functions", TONE_PLAIN, sheet_at(sheet, "c_functions"));
}

static void show_mechanisms(struct sheet *sheet)
{
    sheet_delta(sheet, "", TONE_PLAIN, sheet_at(sheet, "mechanisms"));
    sheet_changes(sheet, TONE_PLAIN, sheet_at(sheet, "mechanisms.changed"));
    sheet_delta(sheet, "backends", TONE_PLAIN, sheet_at(sheet, "backends"));
    sheet_delta(sheet, "weakening switches", TONE_WARN, sheet_at(sheet, "weakening"));
}

static void show_metadata(struct sheet *sheet)
{
    sheet_changes(sheet, TONE_PLAIN, sheet_at(sheet, "metadata"));
}

static void show_checks(struct sheet *sheet)
{
    sheet_changes(sheet, TONE_PLAIN, sheet_at(sheet, "check_changes"));
}

static const struct {
    const char *label;
    const char *noun;    /* for the line that says what did not change; NULL to leave it out */
    const char *witness; /* the key that shows that it was compared */
    void (*show)(struct sheet *sheet);
} topics[] = {
    {"Install", "install scripts", "install_scripts", show_install},
    {"Reaches", "capabilities", "capabilities", show_reach},
    {"Hosts", "hosts", "hosts", show_hosts},
    {"Depends", "dependencies", "dependencies", show_dependencies},
    {"API", "API", "api", show_api},
    {"Binaries", "binaries", "natives", sheet_natives},
    {"Sandbox", "mechanisms", "mechanisms", show_mechanisms},
    {"Checks", NULL, "check_changes", show_checks},
    {"Package", NULL, "metadata", show_metadata},
    {"Files", "files", "files", sheet_files},
};

/* Gives the nouns of the topics that were compared and had nothing to show. */
static const json_t *show_topics(struct page *page, const json_t *diff, bool full)
{
    json_t *same = doc_adopt(&page->arena, json_array());
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        struct sheet sheet = {page, diff, full, topics[i].label};
        topics[i].show(&sheet);
        if (*sheet.label && topics[i].noun && doc_at(diff, topics[i].witness))
            json_array_append_new(same, json_string(topics[i].noun));
    }
    return same;
}

static const char *side_title(struct page *page, const json_t *side, bool with_name)
{
    const char *name = page_clip(page, page_value(page, side, "package.name"), WIDEST_NAME);
    const char *version = page_clip(page, page_value(page, side, "package.version"), WIDEST_NAME);
    if (!*name || !*version)
        return page_value(page, side, "artifact.source");
    return with_name ? arena_printf(&page->arena, "%s %s", name, version) : version;
}

static void show_side(struct page *page, const char *label, const json_t *side)
{
    page_field(page, label, TONE_PLAIN, "%s", page_value(page, side, "artifact.source"));
    if (doc_text(side, "artifact.sha256"))
        page_add(page, TONE_QUIET, " (SHA-256 %s)",
                 page_clip(page, doc_text(side, "artifact.sha256"), 17));
    if (!json_is_true(doc_at(side, "complete")))
        page_add(page, TONE_BAD, " INCOMPLETE");
}

static void summary(struct page *page, const json_t *diff)
{
    bool renamed = !json_equal(doc_at(diff, "old.package.name"), doc_at(diff, "new.package.name"));
    page_title(page, "%s -> %s", side_title(page, doc_at(diff, "old"), true),
               side_title(page, doc_at(diff, "new"), renamed));
    view_outcome(page, diff);
    page_add(page, TONE_PLAIN, " that are new");
    if (doc_integer(diff, "carried_findings"))
        page_add(page, TONE_QUIET, "; %s as before", page_value(page, diff, "carried_findings"));
    show_side(page, "Old", doc_at(diff, "old"));
    show_side(page, "New", doc_at(diff, "new"));
    if (sheet_count(diff, "not_compared"))
        page_field(page, "Unknown", TONE_BAD, "not compared: %s",
                   page_join(page, doc_at(diff, "not_compared"), 0));
    const json_t *same = show_topics(page, diff, false);
    if (json_array_size(same) && json_is_true(doc_at(diff, "old.complete")) &&
        json_is_true(doc_at(diff, "new.complete")))
        page_field(page, "Same", TONE_QUIET, "%s", page_join(page, same, 0));
    if (doc_bytes(doc_at(diff, "patch")).size) {
        page_section(page, "Patch");
        page_code(page, doc_bytes(doc_at(diff, "patch")));
    }
    if (sheet_count(diff, "patch_omitted"))
        page_line(page, TONE_QUIET, "Not text, and so not in the patch: %s",
                  page_join(page, doc_at(diff, "patch_omitted"), NAMED_OMISSIONS));
}

static void detail(struct page *page, const json_t *diff)
{
    size_t before = page->blocks.count;
    page_section(page, "All changes");
    show_topics(page, diff, true);
    if (page->blocks.count == before + 1)
        page_line(page, TONE_QUIET, "None in what was compared.");
}

const struct view diff_view = {summary, detail};
