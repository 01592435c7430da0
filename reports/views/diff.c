/* Two releases compared: what a reviewer must see first, the files last. */
#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

enum { FEW = 5, FEW_ROWS = 6, WIDEST_VALUE = 160 };

/* The summary shows a few of each thing; the detail shows all. */
struct sheet {
    struct page *page;
    const json_t *diff;
    bool full;
    const char *label; /* for the next row; a topic's later rows have none */
};

static const json_t *at(const struct sheet *sheet, const char *path)
{
    return doc_at(sheet->diff, path);
}

static size_t count_at(const json_t *object, const char *path)
{
    return json_array_size(doc_at(object, path));
}

static void start_row(struct sheet *sheet)
{
    page_field(sheet->page, sheet->label, TONE_PLAIN, "%s", "");
    sheet->label = "";
}

static const char *join(const struct sheet *sheet, const json_t *values)
{
    return page_join(sheet->page, values, sheet->full ? 0 : FEW);
}

/* False, once it has said how many rows are left, if row `index` is one too many. */
static bool has_room(struct sheet *sheet, size_t index, size_t count)
{
    if (sheet->full || count <= FEW_ROWS || index < FEW_ROWS - 1)
        return true;
    start_row(sheet);
    page_add(sheet->page, TONE_QUIET, "and %zu more", count - index);
    return false;
}

static void show_list(struct sheet *sheet, const char *mark, const char *noun, enum tone tone,
                      const json_t *values)
{
    if (!json_array_size(values))
        return;
    start_row(sheet);
    page_add(sheet->page, tone, "%s ", mark);
    if (*noun)
        page_add(sheet->page, TONE_QUIET, "%s ", noun);
    page_add(sheet->page, tone, "%s", join(sheet, values));
}

static void show_delta(struct sheet *sheet, const char *noun, enum tone added, const json_t *delta)
{
    show_list(sheet, "+", noun, added, doc_at(delta, "added"));
    show_list(sheet, "-", noun, TONE_PLAIN, doc_at(delta, "removed"));
    if (json_is_string(json_array_get(doc_at(delta, "changed"), 0)))
        show_list(sheet, "~", noun, TONE_PLAIN, doc_at(delta, "changed"));
}

static const char *value_of(const struct sheet *sheet, const json_t *change, const char *side)
{
    const json_t *value = doc_at(change, side);
    const char *text =
        json_is_array(value) ? join(sheet, value) : page_value(sheet->page, value, NULL);
    return !*text ? "(none)" : sheet->full ? text : page_clip(sheet->page, text, WIDEST_VALUE);
}

static void show_change(struct sheet *sheet, enum tone tone, const json_t *change)
{
    struct page *page = sheet->page;
    const char *name = page_value(page, change, "name");
    start_row(sheet);
    if (json_is_null(doc_at(change, "old")))
        page_add(page, tone, "+ %s: %s", name, value_of(sheet, change, "new"));
    else if (json_is_null(doc_at(change, "new")))
        page_add(page, TONE_PLAIN, "- %s: %s", name, value_of(sheet, change, "old"));
    else
        page_add(page, tone, "~ %s: %s -> %s", name, value_of(sheet, change, "old"),
                 value_of(sheet, change, "new"));
}

static void show_changes(struct sheet *sheet, enum tone tone, const json_t *changes)
{
    size_t count = json_array_size(changes);
    for (size_t i = 0; i < count && has_room(sheet, i, count); i++)
        show_change(sheet, tone, json_array_get(changes, i));
}

static void show_install(struct sheet *sheet)
{
    show_changes(sheet, TONE_WARN, at(sheet, "install_scripts"));
    show_list(sheet, "~", "runs", TONE_WARN, at(sheet, "install_files"));
}

static void show_reach(struct sheet *sheet)
{
    show_delta(sheet, "", TONE_WARN, at(sheet, "capabilities"));
    show_delta(sheet, "commands", TONE_WARN, at(sheet, "commands"));
    show_list(sheet, "+", "uses", TONE_PLAIN, at(sheet, "uses.added"));
    show_list(sheet, "+", "variables", TONE_PLAIN, at(sheet, "env.added"));
    size_t i;
    const json_t *item;
    json_array_foreach (at(sheet, "capability_files"), i, item)
        show_list(sheet, "+",
                  arena_printf(&sheet->page->arena, "%s in", page_value(sheet->page, item, "name")),
                  TONE_PLAIN, doc_at(item, "paths"));
    if (sheet->full) {
        show_list(sheet, "-", "uses", TONE_PLAIN, at(sheet, "uses.removed"));
        show_list(sheet, "-", "variables", TONE_PLAIN, at(sheet, "env.removed"));
    }
}

static void show_hosts(struct sheet *sheet)
{
    show_delta(sheet, "", TONE_WARN, at(sheet, "hosts"));
}

static void show_dependencies(struct sheet *sheet)
{
    json_t *shown = doc_adopt(&sheet->page->arena, json_array());
    size_t i;
    json_t *change;
    json_array_foreach (at(sheet, "dependencies"), i, change)
        if (sheet->full || !doc_text_is(change, "kind", "dev"))
            json_array_append(shown, change);
    size_t count = json_array_size(shown);
    for (i = 0; i < count && has_room(sheet, i, count); i++) {
        change = json_array_get(shown, i);
        show_change(sheet, json_is_null(doc_at(change, "old")) ? TONE_WARN : TONE_PLAIN, change);
        if (!doc_text_is(change, "kind", "runtime"))
            page_add(sheet->page, TONE_QUIET, " (%s)", page_value(sheet->page, change, "kind"));
        if (doc_text_is(change, "direction", "down"))
            page_add(sheet->page, TONE_WARN, " (went down)");
    }
    size_t hidden = count_at(sheet->diff, "dependencies") - count;
    if (hidden) {
        start_row(sheet);
        page_add(sheet->page, TONE_QUIET, "%s for development only",
                 page_count(sheet->page, hidden, "change", "changes"));
    }
}

/* "3 added, 1 changed". False if all are zero. */
static bool add_counts(struct page *page, const json_t *delta)
{
    static const char *const keys[] = {"added", "removed", "changed"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!count_at(delta, keys[i]))
            continue;
        page_add(page, TONE_PLAIN, "%s%s", any ? ", " : "",
                 page_count(page, count_at(delta, keys[i]), keys[i], keys[i]));
        any = true;
    }
    return any;
}

static bool has_changes(const json_t *delta)
{
    return count_at(delta, "added") || count_at(delta, "removed") || count_at(delta, "changed");
}

static void show_export(struct sheet *sheet, const json_t *change)
{
    if (json_equal(doc_at(change, "old"), doc_at(change, "new"))) {
        start_row(sheet);
        page_add(sheet->page, TONE_PLAIN, "~ %s", page_value(sheet->page, change, "name"));
    } else {
        show_change(sheet, TONE_PLAIN, change);
    }
    if (json_is_true(doc_at(change, "deprecated")))
        page_add(sheet->page, TONE_WARN, " (now deprecated)");
    show_delta(sheet, "  members", TONE_PLAIN, doc_at(change, "members"));
    show_delta(sheet, "  values", TONE_PLAIN, doc_at(change, "values"));
}

static void show_entry(struct sheet *sheet, const json_t *entry, bool with_names)
{
    struct page *page = sheet->page;
    start_row(sheet);
    page_add(page, TONE_PLAIN, "\"%s\"", page_value(page, entry, "entry"));
    if (!doc_text_is(entry, "status", "changed"))
        page_add(page, TONE_PLAIN, " is %s",
                 doc_text_is(entry, "status", "added") ? "new" : "gone");
    if (has_changes(entry))
        page_add(page, TONE_PLAIN, ": ");
    add_counts(page, entry);
    if (!with_names)
        return;
    show_list(sheet, "+", "", TONE_PLAIN, doc_at(entry, "added"));
    show_list(sheet, "-", "", TONE_WARN, doc_at(entry, "removed"));
    if (!sheet->full)
        show_list(sheet, "~", "", TONE_PLAIN, doc_at(entry, "changed"));
    for (size_t i = 0; sheet->full && i < count_at(entry, "details"); i++)
        show_export(sheet, json_array_get(doc_at(entry, "details"), i));
    show_delta(sheet, "everything from", TONE_PLAIN, doc_at(entry, "unresolved"));
    show_delta(sheet, "under require", TONE_PLAIN, doc_at(entry, "require"));
}

static void show_api(struct sheet *sheet)
{
    size_t count = count_at(sheet->diff, "api");
    for (size_t i = 0; i < count && has_room(sheet, i, count); i++)
        show_entry(sheet, json_array_get(at(sheet, "api"), i), sheet->full || count <= 2);
    show_delta(sheet, "C functions", TONE_PLAIN, at(sheet, "c_functions"));
}

static const struct {
    const char *key;
    enum tone tone;
} binary_sets[] = {
    {"capabilities", TONE_WARN}, {"imports", TONE_PLAIN},    {"exports", TONE_PLAIN},
    {"search_paths", TONE_WARN}, {"embedded", TONE_PLAIN},   {"libraries", TONE_PLAIN},
    {"hosts", TONE_PLAIN},       {"components", TONE_PLAIN},
};
/* The others change with every build of the toolchain. */
enum { SUMMARY_SETS = 4 };

static bool kept_size(const json_t *binary)
{
    return json_equal(doc_at(binary, "old_size"), doc_at(binary, "new_size"));
}

static int64_t interest_of(const json_t *binary)
{
    size_t grave = count_at(binary, "hardening") + count_at(binary, "facts") +
                   count_at(binary, "capabilities.added") + count_at(binary, "search_paths.added");
    size_t exports = count_at(binary, "exports.added") + count_at(binary, "exports.removed");
    return (int64_t)(grave * 1000 + exports * 10 + count_at(binary, "imports.added"));
}

static int compare_interest(const json_t *a, const json_t *b)
{
    return (interest_of(a) < interest_of(b)) - (interest_of(a) > interest_of(b));
}

static void add_binary_brief(struct sheet *sheet, const json_t *binary)
{
    struct page *page = sheet->page;
    for (size_t i = 0; i < SUMMARY_SETS; i++) {
        const json_t *delta = doc_at(binary, binary_sets[i].key);
        if (i == 0 && count_at(delta, "added"))
            page_add(page, TONE_WARN, "; gains %s", join(sheet, doc_at(delta, "added")));
        else if (i > 0 && has_changes(delta))
            page_add(page, binary_sets[i].tone, "; %s +%zu -%zu", binary_sets[i].key,
                     count_at(delta, "added"), count_at(delta, "removed"));
    }
    for (const char *const *key = (const char *const[]){"hardening", "facts", NULL}; *key; key++) {
        size_t i;
        const json_t *change;
        json_array_foreach (doc_at(binary, *key), i, change)
            page_add(page, TONE_WARN, "; %s %s -> %s", page_value(page, change, "name"),
                     value_of(sheet, change, "old"), value_of(sheet, change, "new"));
    }
}

static void show_binary(struct sheet *sheet, const json_t *binary)
{
    struct page *page = sheet->page;
    start_row(sheet);
    page_add(page, TONE_PLAIN, "~ %s", page_value(page, binary, "path"));
    if (!sheet->full) {
        add_binary_brief(sheet, binary);
        return;
    }
    page_add(page, TONE_QUIET, " (%s, %s -> %s bytes)", page_value(page, binary, "arch"),
             page_value(page, binary, "old_size"), page_value(page, binary, "new_size"));
    for (size_t i = 0; i < COUNT_OF(binary_sets); i++)
        show_delta(sheet, binary_sets[i].key, binary_sets[i].tone,
                   doc_at(binary, binary_sets[i].key));
    show_changes(sheet, TONE_WARN, doc_at(binary, "hardening"));
    show_changes(sheet, TONE_WARN, doc_at(binary, "facts"));
}

static json_t *paths_of(struct sheet *sheet, const json_t *items)
{
    json_t *paths = doc_adopt(&sheet->page->arena, json_array());
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_append(paths, doc_at(json_array_get(items, i), "path"));
    doc_sort_unique(paths);
    return paths;
}

static void show_natives(struct sheet *sheet)
{
    struct page *page = sheet->page;
    const json_t *natives = at(sheet, "natives");
    if (!has_changes(natives))
        return;
    json_t *changed = doc_adopt(&page->arena, json_array());
    size_t same_size = 0;
    size_t i;
    json_t *binary;
    json_array_foreach (doc_at(natives, "changed"), i, binary) {
        same_size += kept_size(binary);
        if (sheet->full || interest_of(binary))
            json_array_append(changed, binary);
    }
    if (!sheet->full)
        doc_sort(changed, compare_interest);

    start_row(sheet);
    add_counts(page, natives);
    if (same_size)
        page_add(page, TONE_PLAIN, " (%zu at the same size)", same_size);
    page_add(page, TONE_PLAIN, ", %s unchanged", page_value(page, natives, "unchanged"));
    show_delta(sheet, "signers", TONE_WARN, at(sheet, "signers"));
    show_delta(sheet, "platforms", TONE_PLAIN, at(sheet, "platforms"));
    show_list(sheet, "+", "", TONE_WARN, paths_of(sheet, doc_at(natives, "added")));
    show_list(sheet, "-", "", TONE_PLAIN, paths_of(sheet, doc_at(natives, "removed")));
    for (i = 0; i < json_array_size(changed) && has_room(sheet, i, json_array_size(changed)); i++)
        show_binary(sheet, json_array_get(changed, i));
}

static void show_mechanisms(struct sheet *sheet)
{
    show_delta(sheet, "", TONE_PLAIN, at(sheet, "mechanisms"));
    show_changes(sheet, TONE_PLAIN, at(sheet, "mechanisms.changed"));
    show_delta(sheet, "backends", TONE_PLAIN, at(sheet, "backends"));
    show_delta(sheet, "weakening switches", TONE_WARN, at(sheet, "weakening"));
}

static void show_metadata(struct sheet *sheet)
{
    show_changes(sheet, TONE_PLAIN, at(sheet, "metadata"));
}

static void show_checks(struct sheet *sheet)
{
    show_changes(sheet, TONE_PLAIN, at(sheet, "check_changes"));
}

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
        show_list(sheet, mark, "", TONE_PLAIN, paths);
    for (size_t i = 0; sheet->full && i < json_array_size(paths); i++) {
        start_row(sheet);
        page_add(sheet->page, TONE_PLAIN, "%s %s", mark,
                 page_value(sheet->page, json_array_get(paths, i), NULL));
    }
}

static void show_moves_and_modes(struct sheet *sheet, const json_t *files)
{
    struct page *page = sheet->page;
    size_t i;
    const json_t *item;
    for (i = 0; sheet->full && i < count_at(files, "moved"); i++) {
        item = json_array_get(doc_at(files, "moved"), i);
        start_row(sheet);
        page_add(page, TONE_PLAIN, "> %s -> %s%s", page_value(page, item, "from"),
                 page_value(page, item, "to"),
                 json_is_true(doc_at(item, "changed")) ? " (edited)" : "");
    }
    size_t count = count_at(files, "modes");
    for (i = 0; i < count && has_room(sheet, i, count); i++) {
        item = json_array_get(doc_at(files, "modes"), i);
        start_row(sheet);
        page_add(page, TONE_PLAIN, "~ %s: mode %04llo -> %04llo", page_value(page, item, "name"),
                 doc_integer(item, "old"), doc_integer(item, "new"));
    }
}

static void show_files(struct sheet *sheet)
{
    struct page *page = sheet->page;
    const json_t *files = at(sheet, "files");
    if (!has_changes(files) && !count_at(files, "modes") && !count_at(files, "links"))
        return;
    json_t *apart = doc_adopt(&page->arena, json_object());
    json_object_set(apart, "added", unmoved(sheet, files, "added", "to"));
    json_object_set(apart, "removed", unmoved(sheet, files, "removed", "from"));
    json_object_set(apart, "changed", doc_at(files, "changed"));
    start_row(sheet);
    if (add_counts(page, apart))
        page_add(page, TONE_PLAIN, ", ");
    if (count_at(files, "moved"))
        page_add(page, TONE_PLAIN, "%s, ",
                 page_count(page, count_at(files, "moved"), "moved", "moved"));
    page_add(page, TONE_PLAIN, "%s",
             page_count(page, (size_t)doc_integer(files, "unchanged"), "unchanged", "unchanged"));
    show_paths(sheet, "+", doc_at(apart, "added"));
    show_paths(sheet, "-", doc_at(apart, "removed"));
    show_paths(sheet, "~", doc_at(apart, "changed"));
    show_moves_and_modes(sheet, files);
    show_changes(sheet, TONE_PLAIN, doc_at(files, "links"));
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
    {"Binaries", "binaries", "natives", show_natives},
    {"Sandbox", "mechanisms", "mechanisms", show_mechanisms},
    {"Checks", NULL, "check_changes", show_checks},
    {"Package", NULL, "metadata", show_metadata},
    {"Files", "files", "files", show_files},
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
    const char *name = page_clip(page, page_value(page, side, "package.name"), WIDEST_VALUE);
    const char *version = page_clip(page, page_value(page, side, "package.version"), WIDEST_VALUE);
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
    if (count_at(diff, "not_compared"))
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
    if (count_at(diff, "patch_omitted"))
        page_line(page, TONE_QUIET, "Not text, and so not in the patch: %s",
                  page_join(page, doc_at(diff, "patch_omitted"), FEW));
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
