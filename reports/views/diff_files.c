#include "formats/base/map.h"
#include "reports/views/diff_sheet.h"

/* The paths in `key` that are not the `end` of a move. */
static json_t *unmoved(struct sheet *sheet, const json_t *files, const char *key, const char *end)
{
    struct arena *arena = &sheet->page->arena;
    struct map moved = {0};
    json_t *paths = doc_adopt(arena, json_array());
    size_t i;
    json_t *item;
    json_array_foreach (doc_at(files, "moved"), i, item)
        map_add(arena, &moved, doc_bytes(doc_at(item, end)));
    json_array_foreach (doc_at(files, key), i, item)
        if (!map_get(&moved, doc_bytes(item)))
            json_array_append(paths, item);
    return paths;
}

static void show_paths(struct sheet *sheet, const char *mark, const json_t *paths)
{
    if (!sheet->full)
        sheet_list(sheet, mark, "", TONE_PLAIN, paths);
    for (size_t i = 0; sheet->full && i < json_array_size(paths); i++) {
        sheet_row(sheet);
        page_add(sheet->page, TONE_PLAIN, "%s %s", mark,
                 page_value(sheet->page, json_array_get(paths, i), NULL));
    }
}

static void show_moves_and_modes(struct sheet *sheet, const json_t *files)
{
    struct page *page = sheet->page;
    size_t i;
    const json_t *item;
    for (i = 0; sheet->full && i < sheet_count(files, "moved"); i++) {
        item = json_array_get(doc_at(files, "moved"), i);
        sheet_row(sheet);
        page_add(page, TONE_PLAIN, "> %s -> %s%s", page_value(page, item, "from"),
                 page_value(page, item, "to"),
                 json_is_true(doc_at(item, "changed")) ? " (edited)" : "");
    }
    size_t count = sheet_count(files, "modes");
    for (i = 0; i < count && sheet_has_room(sheet, i, count); i++) {
        item = json_array_get(doc_at(files, "modes"), i);
        sheet_row(sheet);
        page_add(page, TONE_PLAIN, "~ %s: mode %04llo -> %04llo", page_value(page, item, "name"),
                 doc_integer(item, "old"), doc_integer(item, "new"));
    }
}

void sheet_files(struct sheet *sheet)
{
    struct page *page = sheet->page;
    const json_t *files = sheet_at(sheet, "files");
    if (!sheet_any(files) && !sheet_count(files, "modes") && !sheet_count(files, "links"))
        return;
    json_t *apart = doc_adopt(&page->arena, json_object());
    json_object_set(apart, "added", unmoved(sheet, files, "added", "to"));
    json_object_set(apart, "removed", unmoved(sheet, files, "removed", "from"));
    json_object_set(apart, "changed", doc_at(files, "changed"));
    sheet_row(sheet);
    if (sheet_add_counts(page, apart))
        page_add(page, TONE_PLAIN, ", ");
    if (sheet_count(files, "moved"))
        page_add(page, TONE_PLAIN, "%s, ",
                 page_count(page, sheet_count(files, "moved"), "moved", "moved"));
    page_add(page, TONE_PLAIN, "%s",
             page_count(page, (size_t)doc_integer(files, "unchanged"), "unchanged", "unchanged"));
    show_paths(sheet, "+", doc_at(apart, "added"));
    show_paths(sheet, "-", doc_at(apart, "removed"));
    show_paths(sheet, "~", doc_at(apart, "changed"));
    show_moves_and_modes(sheet, files);
    sheet_changes(sheet, TONE_PLAIN, doc_at(files, "links"));
}
