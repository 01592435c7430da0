#include "reports/views/diff_sheet.h"

#include "formats/base/memory.h"

enum { FEW_ROWS = 6, WIDEST_LIST = 80, WIDEST_VALUE = 160 };

const json_t *sheet_at(const struct sheet *sheet, const char *path)
{
    return doc_at(sheet->diff, path);
}

size_t sheet_count(const json_t *object, const char *path)
{
    return json_array_size(doc_at(object, path));
}

void sheet_row(struct sheet *sheet)
{
    page_field(sheet->page, sheet->label, TONE_PLAIN, "%s", "");
    sheet->label = "";
}

const char *sheet_join(const struct sheet *sheet, const json_t *values)
{
    size_t fitting = 0;
    for (size_t width = 0; fitting < json_array_size(values); fitting++) {
        width += json_string_length(json_array_get(values, fitting)) + strlen(", ");
        if (width > WIDEST_LIST && fitting && !sheet->full)
            break;
    }
    const char *text = page_join(sheet->page, values, fitting);
    return sheet->full ? text : page_clip(sheet->page, text, WIDEST_VALUE);
}

bool sheet_has_room(struct sheet *sheet, size_t index, size_t count)
{
    if (sheet->full || count <= FEW_ROWS || index < FEW_ROWS - 1)
        return true;
    sheet_row(sheet);
    page_add(sheet->page, TONE_QUIET, "and %zu more", count - index);
    return false;
}

void sheet_list(struct sheet *sheet, const char *mark, const char *noun, enum tone tone,
                const json_t *values)
{
    if (!json_array_size(values))
        return;
    sheet_row(sheet);
    page_add(sheet->page, tone, "%s ", mark);
    if (*noun)
        page_add(sheet->page, TONE_QUIET, "%s ", noun);
    page_add(sheet->page, tone, "%s", sheet_join(sheet, values));
}

void sheet_delta(struct sheet *sheet, const char *noun, enum tone added, const json_t *delta)
{
    sheet_list(sheet, "+", noun, added, doc_at(delta, "added"));
    sheet_list(sheet, "-", noun, TONE_PLAIN, doc_at(delta, "removed"));
    if (json_is_string(json_array_get(doc_at(delta, "changed"), 0)))
        sheet_list(sheet, "~", noun, TONE_PLAIN, doc_at(delta, "changed"));
}

const char *sheet_value(const struct sheet *sheet, const json_t *change, const char *side)
{
    const json_t *value = doc_at(change, side);
    const char *text =
        json_is_array(value) ? sheet_join(sheet, value) : page_value(sheet->page, value, NULL);
    return !*text ? "(none)" : sheet->full ? text : page_clip(sheet->page, text, WIDEST_VALUE);
}

void sheet_change(struct sheet *sheet, enum tone tone, const json_t *change)
{
    struct page *page = sheet->page;
    const char *name = page_value(page, change, "name");
    sheet_row(sheet);
    if (json_is_null(doc_at(change, "old")))
        page_add(page, tone, "+ %s: %s", name, sheet_value(sheet, change, "new"));
    else if (json_is_null(doc_at(change, "new")))
        page_add(page, TONE_PLAIN, "- %s: %s", name, sheet_value(sheet, change, "old"));
    else
        page_add(page, tone, "~ %s: %s -> %s", name, sheet_value(sheet, change, "old"),
                 sheet_value(sheet, change, "new"));
}

void sheet_changes(struct sheet *sheet, enum tone tone, const json_t *changes)
{
    size_t count = json_array_size(changes);
    for (size_t i = 0; i < count && sheet_has_room(sheet, i, count); i++)
        sheet_change(sheet, tone, json_array_get(changes, i));
}

bool sheet_add_counts(struct page *page, const json_t *delta)
{
    static const char *const keys[] = {"added", "removed", "changed"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!sheet_count(delta, keys[i]))
            continue;
        page_add(page, TONE_PLAIN, "%s%s", any ? ", " : "",
                 page_count(page, sheet_count(delta, keys[i]), keys[i], keys[i]));
        any = true;
    }
    return any;
}

bool sheet_any(const json_t *delta)
{
    return sheet_count(delta, "added") || sheet_count(delta, "removed") ||
           sheet_count(delta, "changed");
}
