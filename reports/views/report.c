/* An inspection or verification: its head, then each part in the order that a reviewer asks. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

static const struct view *const parts[] = {
    &digests_view, &package_view, &tree_view,       &checks_view, &natives_view,
    &api_view,     &scripts_view, &mechanisms_view, &files_view,  NULL,
};

static void add_title(struct page *page, const json_t *report)
{
    const char *name = page_value(page, report, "package.name");
    const char *version = page_value(page, report, "package.version");
    const char *source = page_value(page, report, "artifact.source");
    if (*name)
        page_title(page, "%s%s%s", page_clip(page, name, 214), *version ? " " : "",
                   page_clip(page, version, 64));
    else
        page_title(page, "%s", source);
    view_outcome(page, report);
    if (*name)
        page_field(page, "Source", TONE_PLAIN, "%s", source);
}

static void add_archive(struct page *page, const json_t *report)
{
    const json_t *files = doc_at(report, "files");
    const char *format = page_value(page, report, "artifact.format");
    if (!*format)
        return;
    page_field(page, "Archive", TONE_PLAIN, "%s", format);
    if (json_is_number(doc_at(report, "artifact.size")))
        page_add(page, TONE_PLAIN, ", %s",
                 page_size(page, (uint64_t)doc_integer(report, "artifact.size")));
    if (files)
        page_add(page, TONE_PLAIN, "; %s, %s unpacked",
                 page_count(page, json_array_size(files), "file", "files"),
                 page_size(page, (uint64_t)doc_integer(report, "artifact.unpacked_size")));
    size_t nested = json_array_size(doc_at(report, "nested"));
    size_t skipped = json_array_size(doc_at(report, "skipped"));
    if (nested)
        page_add(page, TONE_PLAIN, "; %s read",
                 page_count(page, nested, "nested archive", "nested archives"));
    if (skipped)
        page_add(page, TONE_WARN, "; %s dropped or overwritten",
                 page_count(page, skipped, "entry", "entries"));
}

static void summary(struct page *page, const json_t *report)
{
    add_title(page, report);
    add_archive(page, report);
    page_value_field(page, "SHA-256", report, "artifact.sha256");
    for (const struct view *const *part = parts; *part; part++)
        if ((*part)->summary)
            (*part)->summary(page, report);
}

static void list_digests(struct page *page, const json_t *report)
{
    static const char *const digests[][2] = {
        {"SHA-256", "artifact.sha256"},
        {"SHA-512", "artifact.sha512"},
        {"SHA-1", "artifact.sha1"},
        {"Integrity", "artifact.integrity"},
    };
    bool headed = false;
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        if (!doc_text(report, digests[i][1]))
            continue;
        if (!headed)
            page_section(page, "Digests");
        headed = true;
        page_field(page, digests[i][0], TONE_PLAIN, "%s", page_value(page, report, digests[i][1]));
    }
}

const struct view digests_view = {.detail = list_digests};

static void detail(struct page *page, const json_t *report)
{
    for (const struct view *const *part = parts; *part; part++)
        if ((*part)->detail)
            (*part)->detail(page, report);
}

const struct view report_view = {summary, detail};
