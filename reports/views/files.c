/* What ends up on disk, and what does not. */
#include "formats/base/doc.h"
#include "reports/views/views.h"

static void list_files(struct page *page, const json_t *files)
{
    size_t i;
    const json_t *file;
    json_array_foreach (files, i, file) {
        if (i == 0) {
            page_section(page, "Files");
            page_table(page, "Mode", "Size", "Kind", "SHA-256", "Path", NULL);
        }
        page_add(page, TONE_QUIET, "%04o", (unsigned)doc_integer(file, "mode"));
        page_add(page, TONE_PLAIN, "%s", page_size(page, (uint64_t)doc_integer(file, "size")));
        page_add(page, TONE_PLAIN, "%s", page_value(page, file, "kind"));
        page_add(page, TONE_QUIET, "%.16s", page_value(page, file, "sha256"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, file, "path"));
    }
}

static void detail(struct page *page, const json_t *report)
{
    page_rows(page, "Dropped or overwritten", doc_at(report, "skipped"),
              PAGE_COLUMNS("Path", "path", "Reason", "reason"));
    page_rows(page, "Nested archives", doc_at(report, "nested"),
              PAGE_COLUMNS("Path", "path", "Files", "files"));
    page_rows(page, "Symbolic links", doc_at(report, "links"),
              PAGE_COLUMNS("Path", "path", "Target", "target"));
    list_files(page, doc_at(report, "files"));
}

const struct view files_view = {.detail = detail};
