/* What ends up on disk, and what does not. */
#include "formats/base/doc.h"
#include "reports/views/views.h"

/* A section with a column for each of two keys, if the list has items. */
static void list_pairs(struct page *page, const json_t *list, const char *title,
                       const char *heading, const char *key)
{
    size_t i;
    const json_t *item;
    json_array_foreach (list, i, item) {
        if (i == 0) {
            page_section(page, "%s", title);
            page_table(page, "Path", heading, NULL);
        }
        page_add(page, TONE_PLAIN, "%s", page_value(page, item, "path"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, item, key));
    }
}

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
    list_pairs(page, doc_at(report, "skipped"), "Dropped or overwritten", "Reason", "reason");
    list_pairs(page, doc_at(report, "nested"), "Nested archives", "Files", "files");
    list_pairs(page, doc_at(report, "links"), "Symbolic links", "Target", "target");
    list_files(page, doc_at(report, "files"));
}

const struct view files_view = {.detail = detail};
