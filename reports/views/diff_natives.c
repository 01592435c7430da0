#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "reports/views/diff_sheet.h"

enum { FEW_BINARIES = 4 };

static const struct {
    const char *key;
    enum tone tone;
} sets[] = {
    {"capabilities", TONE_WARN}, {"imports", TONE_PLAIN},    {"exports", TONE_PLAIN},
    {"search_paths", TONE_WARN}, {"embedded", TONE_PLAIN},   {"libraries", TONE_PLAIN},
    {"hosts", TONE_PLAIN},       {"components", TONE_PLAIN},
};

/* What the summary shows of a binary, and how far each lifts it in the order. */
static const struct {
    const char *key;
    int weight;
} briefs[] = {
    {"hardening", 16},
    {"facts", 16},
    {"capabilities.added", 16},
    {"search_paths.added", 16},
    {"notable_imports.added", 4},
    {"imports.added", 1},
};

/* A program's exports are only the symbols that were not stripped. */
static bool changed_interface(const json_t *binary)
{
    return !doc_text_is(binary, "kind", "program") && sheet_any(doc_at(binary, "exports"));
}

static int interest_of(const json_t *binary)
{
    int interest = changed_interface(binary) ? 8 : 0;
    for (size_t i = 0; i < COUNT_OF(briefs); i++)
        interest += sheet_count(binary, briefs[i].key) ? briefs[i].weight : 0;
    return interest;
}

static int compare_interest(const json_t *a, const json_t *b)
{
    return interest_of(b) - interest_of(a);
}

/* As one source does, built for several processors. */
static bool changed_alike(const json_t *a, const json_t *b)
{
    for (size_t i = 0; i < COUNT_OF(briefs); i++)
        if (!json_equal(doc_at(a, briefs[i].key), doc_at(b, briefs[i].key)))
            return false;
    return changed_interface(a) == changed_interface(b) &&
           (!changed_interface(a) || json_equal(doc_at(a, "exports"), doc_at(b, "exports")));
}

static json_t *paths_of(struct sheet *sheet, const json_t *binaries)
{
    json_t *paths = doc_adopt(&sheet->page->arena, json_array());
    for (size_t i = 0; i < json_array_size(binaries); i++)
        json_array_append(paths, doc_at(json_array_get(binaries, i), "path"));
    doc_sort_unique(paths);
    return paths;
}

static void show_facts(struct sheet *sheet, const json_t *binary)
{
    sheet_changes(sheet, TONE_WARN, doc_at(binary, "hardening"));
    sheet_changes(sheet, TONE_WARN, doc_at(binary, "facts"));
}

static void show_briefly(struct sheet *sheet, const json_t *alike)
{
    const json_t *binary = json_array_get(alike, 0);
    sheet_row(sheet);
    page_add(sheet->page, TONE_PLAIN, "%s:", sheet_join(sheet, paths_of(sheet, alike)));
    if (changed_interface(binary))
        page_add(sheet->page, TONE_PLAIN, " %zu exports gained, %zu lost",
                 sheet_count(binary, "exports.added"), sheet_count(binary, "exports.removed"));
    show_facts(sheet, binary);
    sheet_list(sheet, "+", "capabilities", TONE_WARN, doc_at(binary, "capabilities.added"));
    sheet_list(sheet, "+", "search paths", TONE_WARN, doc_at(binary, "search_paths.added"));

    json_t *notable = doc_at(binary, "notable_imports.added");
    json_t *imports = doc_adopt(&sheet->page->arena, json_array());
    json_array_extend(imports, notable);
    struct map listed = {0};
    size_t i;
    json_t *name;
    json_array_foreach (notable, i, name)
        map_add(&sheet->page->arena, &listed, doc_bytes(name));
    json_array_foreach (doc_at(binary, "imports.added"), i, name)
        if (!map_get(&listed, doc_bytes(name)))
            json_array_append(imports, name);
    sheet_list(sheet, "+", "imports", TONE_PLAIN, imports);
}

static void show_most_notable(struct sheet *sheet, json_t *changed)
{
    struct arena *arena = &sheet->page->arena;
    json_t *rest = doc_adopt(arena, json_array());
    size_t i;
    json_t *binary;
    json_array_foreach (changed, i, binary)
        if (interest_of(binary))
            json_array_append(rest, binary);
    doc_sort(rest, compare_interest);
    for (size_t shown = 0; shown < FEW_BINARIES && json_array_size(rest); shown++) {
        json_t *alike = doc_adopt(arena, json_array());
        json_t *others = doc_adopt(arena, json_array());
        json_array_foreach (rest, i, binary)
            json_array_append(
                i == 0 || changed_alike(binary, json_array_get(rest, 0)) ? alike : others, binary);
        show_briefly(sheet, alike);
        rest = others;
    }
    if (json_array_size(rest)) {
        sheet_row(sheet);
        page_add(sheet->page, TONE_QUIET, "and %zu more with such changes; --verbose lists all",
                 json_array_size(rest));
    }
}

static void show_fully(struct sheet *sheet, const json_t *binary)
{
    struct page *page = sheet->page;
    sheet_row(sheet);
    page_add(page, TONE_PLAIN, "%s:", page_value(page, binary, "path"));
    page_add(page, TONE_QUIET, " %s, %s -> %s bytes", page_value(page, binary, "arch"),
             page_value(page, binary, "old_size"), page_value(page, binary, "new_size"));
    show_facts(sheet, binary);
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        sheet_delta(sheet, sets[i].key, sets[i].tone, doc_at(binary, sets[i].key));
}

void sheet_natives(struct sheet *sheet)
{
    struct page *page = sheet->page;
    const json_t *natives = sheet_at(sheet, "natives");
    if (!sheet_any(natives))
        return;
    json_t *changed = doc_at(natives, "changed");
    size_t same_size = 0;
    size_t i;
    const json_t *binary;
    json_array_foreach (changed, i, binary)
        same_size += json_equal(doc_at(binary, "old_size"), doc_at(binary, "new_size")) != 0;
    sheet_row(sheet);
    sheet_add_counts(page, natives);
    if (same_size)
        page_add(page, TONE_PLAIN, " (%zu at the same size)", same_size);
    page_add(page, TONE_PLAIN, ", %s unchanged", page_value(page, natives, "unchanged"));

    sheet_delta(sheet, "signers", TONE_WARN, sheet_at(sheet, "signers"));
    sheet_delta(sheet, "platforms", TONE_PLAIN, sheet_at(sheet, "platforms"));
    sheet_list(sheet, "+", "", TONE_WARN, paths_of(sheet, doc_at(natives, "added")));
    sheet_list(sheet, "-", "", TONE_PLAIN, paths_of(sheet, doc_at(natives, "removed")));
    if (!sheet->full)
        show_most_notable(sheet, changed);
    for (i = 0; sheet->full && i < json_array_size(changed); i++)
        show_fully(sheet, json_array_get(changed, i));
}
