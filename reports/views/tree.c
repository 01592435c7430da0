/* A lockfile's or a package's dependencies: which run what at install, and which are native. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

/* A package's own summary leaves its tree only a few lines; a lockfile's has the screen. */
enum { LINES_BESIDE_PACKAGE = 3, LINES_ALONE = 12, COMMAND_WIDTH = 50 };

static const char *id_of(struct page *page, const json_t *package)
{
    const char *version = page_value(page, package, "version");
    return arena_printf(&page->arena, "%s%s%s", page_value(page, package, "name"),
                        *version ? "@" : "", version);
}

static void add_hooks(struct page *page, json_t *rows, const json_t *package, const json_t *holder)
{
    const char *id = id_of(page, package);
    if (holder)
        id = arena_printf(&page->arena, "%s (in %s)", id, page_value(page, holder, "name"));
    const char *hook;
    json_t *command;
    json_object_foreach (doc_at(package, "install_scripts"), hook, command)
        json_array_append_new(rows, json_pack("{so ss sO}", "id", doc_string(bytes_str(id)), "hook",
                                              hook, "command", command));
}

/* One {id, hook, command} for each script in the tree, those of bundled packages included. */
static json_t *script_rows(struct page *page, const json_t *packages)
{
    json_t *rows = doc_adopt(&page->arena, json_array());
    size_t i, j;
    const json_t *package, *inner;
    json_array_foreach (packages, i, package) {
        add_hooks(page, rows, package, NULL);
        json_array_foreach (doc_at(package, "bundled"), j, inner)
            add_hooks(page, rows, inner, package);
    }
    return rows;
}

static void summarise_scripts(struct page *page, const json_t *packages, size_t lines,
                              const char *scope)
{
    const json_t *rows = script_rows(page, packages);
    size_t count = json_array_size(rows);
    size_t shown = count > lines ? lines - 1 : count;
    if (!count)
        page_field(page, "Runs", TONE_PLAIN, "no install script in %s", scope);
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(rows, i);
        page_field(page, i ? "" : "Runs", TONE_WARN, "%s %s: %s", page_value(page, row, "id"),
                   page_value(page, row, "hook"),
                   page_clip(page, page_value(page, row, "command"), COMMAND_WIDTH));
    }
    json_t *others = doc_adopt(&page->arena, json_object());
    for (size_t i = shown; i < count; i++)
        json_object_set_new(others, page_value(page, json_array_get(rows, i), "id"), json_null());
    if (shown < count)
        page_field(page, "", TONE_WARN, "and %s, in %s",
                   page_count(page, count - shown, "more script", "more scripts"),
                   page_join(page, others, 3));
}

static void summarise_natives(struct page *page, const json_t *packages, size_t most,
                              const char *scope)
{
    json_t *ids = doc_adopt(&page->arena, json_array());
    size_t i;
    const json_t *package;
    json_array_foreach (packages, i, package)
        if (json_array_size(doc_at(package, "natives")))
            json_array_append_new(ids, doc_printf("%s (%zu)", id_of(page, package),
                                                  json_array_size(doc_at(package, "natives"))));
    if (json_array_size(ids))
        page_field(page, "Binaries", TONE_WARN, "in %s", page_join(page, ids, most));
    else
        page_field(page, "Binaries", TONE_PLAIN, "no native code in %s", scope);
}

static void summary(struct page *page, const json_t *report)
{
    const json_t *packages = doc_at(report, "packages");
    if (!json_is_array(packages))
        return;
    size_t read = 0, unread = 0;
    uint64_t size = 0;
    size_t i;
    const json_t *package;
    json_array_foreach (packages, i, package) {
        bool inspected = doc_at(package, "natives") != NULL;
        read += inspected;
        unread += !inspected && !doc_text_is(package, "source", "bundled");
        size += (uint64_t)doc_integer(package, "size");
    }
    page_field(page, "Tree", TONE_PLAIN, "%s",
               page_count(page, json_array_size(packages), "package", "packages"));
    if (!read)
        return;
    page_add(page, TONE_PLAIN, ", %s unpacked", page_size(page, size));
    if (unread)
        page_add(page, TONE_WARN, "; %zu not read", unread);
    bool alone = !json_is_object(doc_at(report, "package"));
    const char *scope = unread ? "the packages that were read" : "the tree";
    summarise_scripts(page, packages, alone ? LINES_ALONE : LINES_BESIDE_PACKAGE, scope);
    summarise_natives(page, packages, alone ? LINES_ALONE : LINES_BESIDE_PACKAGE, scope);
}

static void detail_natives(struct page *page, const json_t *packages)
{
    bool started = false;
    size_t i, j;
    const json_t *package, *native;
    json_array_foreach (packages, i, package) {
        json_array_foreach (doc_at(package, "natives"), j, native) {
            if (!started) {
                page_section(page, "Native code in the tree");
                page_table(page, "Package", "Format", "Path", NULL);
            }
            started = true;
            page_add(page, TONE_PLAIN, "%s", id_of(page, package));
            page_add(page, TONE_PLAIN, "%s", page_value(page, native, "format"));
            page_add(page, TONE_PLAIN, "%s", page_value(page, native, "path"));
        }
    }
}

static void detail_packages(struct page *page, const json_t *packages)
{
    if (!json_array_size(packages))
        return;
    page_section(page, "Packages");
    page_table(page, "Package", "Source", "Status", "Note", NULL);
    size_t i;
    const json_t *package;
    json_array_foreach (packages, i, package) {
        enum tone tone = doc_text_is(package, "status", "verified")      ? TONE_GOOD
                         : doc_text_is(package, "status", "mismatch")    ? TONE_BAD
                         : doc_text_is(package, "status", "unavailable") ? TONE_WARN
                                                                         : TONE_QUIET;
        page_add(page, TONE_PLAIN, "%s", id_of(page, package));
        page_add(page, TONE_PLAIN, "%s", page_value(page, package, "source"));
        page_add(page, tone, "%s", page_value(page, package, "status"));
        page_add(page, TONE_PLAIN, "%s", page_value(page, package, "detail"));
    }
}

static void detail_installed(struct page *page, const json_t *installed)
{
    static const char *const keys[] = {"changed", "missing", "extra", "omitted"};
    bool started = false;
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        const json_t *paths = doc_at(installed, keys[k]);
        for (size_t i = 0; i < json_array_size(paths); i++) {
            if (!started) {
                page_section(page, "Installed files");
                page_table(page, "Difference", "Path", NULL);
            }
            started = true;
            page_add(page, strcmp(keys[k], "omitted") == 0 ? TONE_QUIET : TONE_BAD, "%s", keys[k]);
            page_add(page, TONE_PLAIN, "%s", page_value(page, json_array_get(paths, i), NULL));
        }
    }
}

static void detail(struct page *page, const json_t *report)
{
    const json_t *packages = doc_at(report, "packages");
    page_rows(page, "Install scripts in the tree", script_rows(page, packages),
              PAGE_COLUMNS("Package", "id", "Hook", "hook", "Command", "command"));
    detail_natives(page, packages);
    detail_installed(page, doc_at(report, "installed"));
    detail_packages(page, packages);
}

const struct view tree_view = {summary, detail};
