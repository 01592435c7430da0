/* What the package says it is, what it runs at install, and what it needs. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

enum { HOOK_LINES = 3, TEXT_WIDTH = 70 };

static bool is_set(const json_t *value)
{
    return json_string_length(value) || json_array_size(value) || json_object_size(value);
}

static void summarise_origin(struct page *page, const json_t *package)
{
    const char *license = page_clip(page, page_value(page, package, "license"), 30);
    page_field(page, "Package", TONE_PLAIN, "%s", page_value(page, package, "ecosystem"));
    /* The other ecosystems may keep the licence outside the manifest. */
    if (*license || doc_text_is(package, "ecosystem", "npm"))
        page_add(page, TONE_PLAIN, ", %s", *license ? license : "no licence stated");
    if (is_set(doc_at(package, "repository")))
        page_add(page, TONE_PLAIN, ", %s",
                 page_clip(page, page_value(page, package, "repository"), TEXT_WIDTH));
}

static void summarise_requirements(struct page *page, const json_t *package)
{
    json_t *needs = doc_adopt(&page->arena, json_array());
    const char *key;
    json_t *value;
    json_object_foreach (doc_at(package, "engines"), key, value)
        json_array_append_new(needs, doc_printf("%s %s", key, page_value(page, value, NULL)));
    json_object_foreach (doc_at(package, "platforms"), key, value)
        json_array_append_new(needs, doc_printf("%s %s", key, page_join(page, value, 4)));
    for (size_t i = 0; i < json_array_size(needs) && i < 5; i++) {
        const char *need = page_clip(page, page_value(page, json_array_get(needs, i), NULL), 48);
        if (i)
            page_add(page, TONE_PLAIN, "; %s", need);
        else
            page_field(page, "Needs", TONE_PLAIN, "%s", need);
    }
}

static size_t count_bundled_scripts(const json_t *package)
{
    const json_t *bundled = doc_at(package, "bundled");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(bundled); i++)
        count += is_set(doc_at(json_array_get(bundled, i), "install_scripts"));
    return count;
}

static void summarise_scripts(struct page *page, const json_t *package)
{
    json_t *scripts = doc_at(package, "install_scripts");
    if (!is_set(scripts)) {
        bool gyp = doc_text_is(package, "implicit_build", "lockfile");
        page_field(page, "Install", gyp ? TONE_WARN : TONE_PLAIN, "%s",
                   gyp ? "runs node-gyp rebuild, but only from a lockfile"
                       : "runs no script of its own");
        if (is_set(doc_at(package, "source_scripts")))
            page_add(page, TONE_QUIET, " (%s: only from a checkout)",
                     page_join(page, doc_at(package, "source_scripts"), 2));
    } else if (doc_at(package, "script_files") || json_object_size(scripts) > HOOK_LINES) {
        page_field(page, "Install", TONE_WARN, "runs %s", page_join(page, scripts, 5));
    } else {
        const char *label = "Install";
        const char *hook;
        json_t *command;
        json_object_foreach (scripts, hook, command) {
            page_field(page, label, TONE_WARN, "%s: %s", hook,
                       page_clip(page, page_value(page, command, NULL), TEXT_WIDTH));
            if (doc_text_is(package, "implicit_build", "always") && strcmp(hook, "install") == 0)
                page_add(page, TONE_QUIET, " (implied by binding.gyp)");
            label = "";
        }
    }
    size_t bundled = count_bundled_scripts(package);
    if (bundled)
        page_add(page, TONE_WARN, "; %s",
                 page_count(page, bundled, "bundled package runs scripts",
                            "bundled packages run scripts"));
}

/* The distinct names of the dependencies whose `key` is `value`, as an object's keys. */
static json_t *names_where(struct page *page, const json_t *package, const char *key,
                           const char *value)
{
    json_t *names = doc_adopt(&page->arena, json_object());
    const json_t *dependencies = doc_at(package, "dependencies");
    for (size_t i = 0; i < json_array_size(dependencies); i++) {
        const json_t *item = json_array_get(dependencies, i);
        if (doc_text_is(item, key, value) && !doc_text_is(item, "kind", "dev"))
            json_object_set_new(names, page_value(page, item, "name"), json_null());
    }
    return names;
}

static void summarise_dependencies(struct page *page, const json_t *package)
{
    static const struct {
        const char *key, *value, *words;
        enum tone tone;
    } groups[] = {
        {"kind", "optional", "optional", TONE_PLAIN},
        {"kind", "peer", "peer", TONE_PLAIN},
        {"kind", "optional-peer", "optional peer", TONE_PLAIN},
        {"source", "bundled", "bundled", TONE_WARN},
        {"source", "git", "from git", TONE_WARN},
        {"source", "url", "from a URL", TONE_WARN},
        {"source", "file", "from a path", TONE_WARN},
    };
    const json_t *runtime = names_where(page, package, "kind", "runtime");
    page_field(page, "Depends", TONE_PLAIN, "%s",
               is_set(runtime) ? page_join(page, runtime, 4) : "nothing required");
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        size_t count = json_object_size(names_where(page, package, groups[i].key, groups[i].value));
        if (count)
            page_add(page, groups[i].tone, "; %zu %s", count, groups[i].words);
    }
}

static void summary(struct page *page, const json_t *report)
{
    const json_t *package = doc_at(report, "package");
    if (!json_is_object(package))
        return;
    summarise_origin(page, package);
    summarise_requirements(page, package);
    summarise_scripts(page, package);
    summarise_dependencies(page, package);
    page_list_field(page, "Commands", doc_at(package, "bins"), 6);
}

static void detail_pairs(struct page *page, const char *title, json_t *pairs, const char *left,
                         const char *right)
{
    if (!json_object_size(pairs))
        return;
    page_section(page, "%s", title);
    page_table(page, left, right, NULL);
    const char *key;
    json_t *value;
    json_object_foreach (pairs, key, value) {
        page_add(page, TONE_PLAIN, "%s", key);
        page_add(page, TONE_PLAIN, "%s",
                 json_is_array(value) ? page_join(page, value, 0) : page_value(page, value, NULL));
    }
}

static void detail_scripts(struct page *page, const json_t *package)
{
    json_t *scripts = doc_at(package, "install_scripts");
    const json_t *files = doc_at(package, "script_files");
    if (!files) {
        detail_pairs(page, "Install scripts", scripts, "Hook", "Command");
        return;
    }
    page_section(page, "Install scripts");
    const char *hook;
    json_t *text;
    json_object_foreach (scripts, hook, text) {
        page_line(page, TONE_WARN, "%s", page_value(page, json_object_get(files, hook), NULL));
        page_code(page, doc_bytes(text));
    }
}

static void detail(struct page *page, const json_t *report)
{
    const json_t *package = doc_at(report, "package");
    if (is_set(doc_at(package, "description"))) {
        page_section(page, "Description");
        page_line(page, TONE_PLAIN, "%s", page_value(page, package, "description"));
    }
    detail_scripts(page, package);
    detail_pairs(page, "Scripts that run only from a checkout", doc_at(package, "source_scripts"),
                 "Hook", "Command");
    page_rows(page, "Dependencies", doc_at(package, "dependencies"),
              PAGE_COLUMNS("Name", "name", "Spec", "spec", "Kind", "kind", "Source", "source",
                           "When", "condition"));
    page_rows(page, "Bundled packages", doc_at(package, "bundled"),
              PAGE_COLUMNS("Path", "path", "Name", "name", "Version", "version", "Scripts",
                           "install_scripts"));
    detail_pairs(page, "Commands", doc_at(package, "bins"), "Command", "File");
    detail_pairs(page, "Entry points", doc_at(package, "entry_points"), "Field", "Value");
    page_rows(page, "Where the registry's manifest differs",
              doc_at(package, "registry_differences"),
              PAGE_COLUMNS("Field", "field", "Registry", "registry", "Tarball", "tarball"));
}

const struct view package_view = {summary, detail};
