#include "reports/html/outline.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/model/report.h"
#include "reports/html/parts.h"
#include "reports/views/views.h"

static bool is_heading(const struct block *block)
{
    return block->type == BLOCK_TITLE || block->type == BLOCK_SECTION;
}

struct chapter outline_take(const struct page *page, size_t *at, size_t end)
{
    const struct block *blocks = page->blocks.items;
    struct chapter taken = {""};
    if (*at < end && is_heading(&blocks[*at]))
        taken.title = blocks[(*at)++].spans.items[0].text;
    taken.start = *at;
    while (*at < end && !is_heading(&blocks[*at]))
        ++*at;
    taken.end = *at;
    return taken;
}

/* The index to the sections of natives_view, which start closed. */
static void list_binaries(struct page *page, const json_t *report)
{
    size_t i;
    const json_t *native;
    json_array_foreach (doc_at(report, "natives"), i, native) {
        if (i == 0)
            page_table(page, "Path", "System", "Processor", "Size", "Vouched by", "Signer", NULL);
        const char *vouchers = page_join(page, doc_at(native, "vouched_by"), 0);
        const char *signer = page_value(page, native, "signature.signer");
        bool trusted = doc_text_is(native, "signature.trust", "trusted");
        page_add(page, TONE_PLAIN, "%s", page_value(page, native, "path"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, native, "os"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, native, "arch"));
        page_add(page, TONE_PLAIN, "%s", page_size(page, (uint64_t)doc_integer(native, "size")));
        page_add(page, *vouchers ? TONE_PLAIN : TONE_WARN, "%s", *vouchers ? vouchers : "nothing");
        if (doc_text_is(native, "signature.digest", "mismatch") ||
            doc_text_is(native, "signature.signature", "invalid"))
            page_add(page, TONE_BAD, "the signature does not hold");
        else
            page_add(page, trusted ? TONE_GOOD : TONE_QUIET, "%s%s",
                     *signer && !trusted ? "claimed: " : "", signer);
    }
}

/* The index to the sections of mechanisms_view. */
static void list_mechanisms(struct page *page, const json_t *report)
{
    static const char *const hosts[] = {"linux", "macos", "windows"};
    size_t i;
    const json_t *mechanism;
    json_array_foreach (doc_at(report, "mechanisms"), i, mechanism) {
        if (i == 0)
            page_table(page, "Mechanism", "Linux", "macOS", "Windows", NULL);
        page_add(page, TONE_PLAIN, "%s", page_value(page, mechanism, "title"));
        for (size_t j = 0; j < COUNT_OF(hosts); j++) {
            const json_t *levels = doc_at(doc_at(mechanism, "by_host"), hosts[j]);
            page_add(page, doc_has_text(levels, "mentioned") ? TONE_QUIET : TONE_PLAIN, "%s",
                     page_join(page, levels, 0));
        }
    }
}

static const struct view binaries_view = {.detail = list_binaries};
static const struct view hosts_view = {.detail = list_mechanisms};

/* A report has too many sections to list, so each part's are one chapter. */
static const struct {
    const char *title;
    const struct view *views[2];
    void (*extra)(struct buffer *out, struct page *page, const json_t *document);
    const char *needs; /* with no views: the key that must hold something */
    bool folds;
} report_chapters[] = {
    {"Findings", {&findings_view}, html_rules},
    {"Size map", .extra = html_size_map, .needs = "files"},
    {"Binaries", {&binaries_view, &natives_view}, .folds = true},
    {"Digests and checks", {&digests_view, &checks_view}},
    {"Package", {&package_view}},
    {"Dependency tree", {&tree_view}},
    {"Files", {&files_view}},
    {"API", {&api_view}, .folds = true},
    {"Scripts", {&scripts_view}, .folds = true},
    {"Sandbox mechanisms", {&hosts_view, &mechanisms_view}, .folds = true},
    {"Test card", .extra = html_card_builder, .needs = "card_templates.hosts"},
    {"Not done", {&omissions_view}},
};

static void add_report_chapters(struct outline *outline)
{
    struct page *page = &outline->page;
    for (size_t i = 0; i < COUNT_OF(report_chapters); i++) {
        struct chapter chapter = {report_chapters[i].title, page->blocks.count,
                                  .extra = report_chapters[i].extra,
                                  .folds = report_chapters[i].folds};
        for (size_t j = 0; j < COUNT_OF(report_chapters[i].views); j++)
            if (report_chapters[i].views[j])
                report_chapters[i].views[j]->detail(page, outline->document);
        chapter.end = page->blocks.count;
        const char *key = report_chapters[i].needs;
        const json_t *needed = key ? doc_at(outline->document, key) : NULL;
        if (chapter.start == chapter.end && !json_array_size(needed) && !json_object_size(needed))
            continue;
        *LIST_PUSH(&page->arena, &outline->chapters) = chapter;
        outline->has_builder |= chapter.extra == html_card_builder;
    }
}

void outline_make(struct outline *outline)
{
    struct page *page = &outline->page;
    bool report = doc_text_is(outline->document, "schema", SCHEMA_REPORT);
    if (report)
        report_view.summary(page, outline->document);
    else
        view_document(page, outline->document, true);

    size_t at = 0;
    outline->answers = outline_take(page, &at, page->blocks.count);
    while (at < page->blocks.count) {
        struct chapter chapter = outline_take(page, &at, page->blocks.count);
        chapter.extra = strcmp(chapter.title, "Findings") == 0 ? html_rules : NULL;
        *LIST_PUSH(&page->arena, &outline->chapters) = chapter;
    }
    if (report)
        add_report_chapters(outline);
}
