/* What the package's JavaScript reaches for. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "reports/views/views.h"

enum { LINE_WIDTH = 86, WORD_WIDTH = 32 };

static const char *capability_words(const char *name)
{
    static const char *const words[][2] = {
        {"child_process", "child processes"},
        {"file_write", "file writes"},
        {"dynamic_load", "dynamic loading"},
        {"native_addon", "native addons"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(name, words[i][0]) == 0)
            return words[i][1];
    return name;
}

static json_t *new_list(struct page *page)
{
    return doc_adopt(&page->arena, json_array());
}

/* `key` is where each item has its name; NULL if the items are the names. */
static const char *join_capabilities(struct page *page, const json_t *items, const char *key)
{
    json_t *words = new_list(page);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *name = page_value(page, json_array_get(items, i), key);
        json_array_append_new(words, doc_string(bytes_str(capability_words(name))));
    }
    return page_join(page, words, 0);
}

/* As many as fit in `width`, and the number of the rest. */
static const char *join_within(struct page *page, const json_t *words, size_t width)
{
    size_t most = 0;
    for (size_t used = strlen(" and 100 more"); most < json_array_size(words); most++) {
        used += json_string_length(json_array_get(words, most)) + strlen(", ");
        if (most && used > width)
            break;
    }
    return page_join(page, words, most);
}

static void add_word(struct page *page, json_t *words, const char *word)
{
    json_array_append_new(words, doc_string(bytes_str(page_clip(page, word, WORD_WIDTH))));
}

static json_t *names_of(struct page *page, const json_t *items, const char *key)
{
    json_t *names = new_list(page);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *name = page_value(page, json_array_get(items, i), key);
        if (strcmp(name, "*") != 0)
            add_word(page, names, name);
    }
    return names;
}

static int compare_counts(const json_t *a, const json_t *b)
{
    json_int_t first = doc_integer(a, "count");
    json_int_t second = doc_integer(b, "count");
    return (first < second) - (first > second);
}

/* Only a few fit the line, and those that begin with "A" tell the least. */
static json_t *commonest_first(struct page *page, json_t *items)
{
    json_t *sorted = new_list(page);
    json_array_extend(sorted, items);
    doc_sort(sorted, compare_counts);
    return names_of(page, sorted, "name");
}

/* The first word of each command that a script spells out. */
static json_t *programs_of(struct page *page, const json_t *capabilities)
{
    json_t *programs = new_list(page);
    const json_t *first = json_array_get(capabilities, 0);
    const json_t *uses = doc_text_is(first, "name", "child_process") ? doc_at(first, "uses") : NULL;
    for (size_t i = 0; i < json_array_size(uses); i++) {
        const json_t *details = json_object_get(json_array_get(uses, i), "details");
        for (size_t j = 0; j < json_array_size(details); j++) {
            struct bytes word = bytes_until(bytes_trim(doc_bytes(json_array_get(details, j))), ' ');
            if (word.size && !bytes_contains(word, BYTES("${")))
                add_word(page, programs, arena_string(&page->arena, word));
        }
    }
    doc_sort_unique(programs);
    return programs;
}

static void summarise_install(struct page *page, const json_t *install)
{
    json_t *files = new_list(page);
    json_t *capabilities = new_list(page);
    for (size_t i = 0; i < json_array_size(install); i++) {
        const json_t *hook = json_array_get(install, i);
        json_array_extend(files, names_of(page, json_object_get(hook, "files"), "path"));
        json_array_extend(capabilities, json_object_get(hook, "capabilities"));
    }
    doc_sort_unique(files);
    doc_sort_unique(capabilities);
    if (!json_array_size(files))
        return;
    const char *reach = join_capabilities(page, capabilities, NULL);
    size_t taken = strlen("an install runs  ()") + strlen(reach);
    page_field(page, "", TONE_WARN, "an install runs %s",
               join_within(page, files, taken < LINE_WIDTH ? LINE_WIDTH - taken : 0));
    if (*reach)
        page_add(page, TONE_WARN, " (%s)", reach);
}

/* Programs and hosts share a line. */
static void summarise_names(struct page *page, const json_t *programs, const json_t *hosts)
{
    size_t width = LINE_WIDTH - strlen("starts ; URLs name ");
    const char *started = join_within(page, programs, json_array_size(hosts) ? width / 2 : width);
    if (!*started && !json_array_size(hosts))
        return;
    page_field(page, "", TONE_PLAIN, "%s%s", *started ? "starts " : "", started);
    if (json_array_size(hosts))
        page_add(page, TONE_PLAIN, "%sURLs name %s", *started ? "; " : "",
                 join_within(page, hosts, strlen(started) < width ? width - strlen(started) : 0));
}

static void summary(struct page *page, const json_t *document)
{
    const json_t *scripts = json_object_get(document, "scripts");
    if (!json_is_object(scripts))
        return;
    const json_t *capabilities = json_object_get(scripts, "capabilities");
    page_field(page, "Scripts", TONE_PLAIN, "%s: %s",
               page_count(page, (size_t)doc_integer(scripts, "files"), "file", "files"),
               json_array_size(capabilities)
                   ? join_capabilities(page, capabilities, "name")
                   : "no child processes, network, file writes, eval or dynamic loading seen");
    summarise_names(page, programs_of(page, capabilities),
                    commonest_first(page, json_object_get(scripts, "hosts")));
    const json_t *variables = commonest_first(page, json_object_get(scripts, "env"));
    if (json_array_size(variables))
        page_field(page, "", TONE_PLAIN, "reads %s",
                   join_within(page, variables, LINE_WIDTH - strlen("reads ")));
    summarise_install(page, json_object_get(scripts, "install"));
}

static void detail_capability(struct page *page, const json_t *capability)
{
    page_section(page, "Scripts: %s (%s)", capability_words(page_value(page, capability, "name")),
                 page_count(page, json_array_size(doc_at(capability, "paths")), "file", "files"));
    page_table(page, "Use", "Times", "Place", "Argument", NULL);
    const json_t *uses = json_object_get(capability, "uses");
    for (size_t i = 0; i < json_array_size(uses); i++) {
        const json_t *use = json_array_get(uses, i);
        const json_t *places = json_object_get(use, "places");
        for (size_t j = 0; j < json_array_size(places); j++) {
            page_add(page, j ? TONE_QUIET : TONE_PLAIN, "%s", page_value(page, use, "name"));
            page_add(page, TONE_QUIET, "%s", j ? "" : page_value(page, use, "count"));
            page_add(page, TONE_PLAIN, "%s", page_place(page, json_array_get(places, j)));
            page_add(page, TONE_PLAIN, "%s", page_value(page, json_array_get(places, j), "detail"));
        }
    }
}

static void detail_names(struct page *page, const char *title, const json_t *items)
{
    if (!json_array_size(items))
        return;
    page_section(page, "Scripts: %s", title);
    page_table(page, "Name", "Times", "Places", NULL);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const json_t *places = json_object_get(item, "places");
        json_t *words = new_list(page);
        for (size_t j = 0; j < json_array_size(places); j++)
            json_array_append_new(
                words, doc_string(bytes_str(page_place(page, json_array_get(places, j)))));
        page_add(page, TONE_PLAIN, "%s",
                 doc_text_is(item, "name", "*") ? "(any)" : page_value(page, item, "name"));
        page_add(page, TONE_QUIET, "%s", page_value(page, item, "count"));
        page_add(page, TONE_PLAIN, "%s", page_join(page, words, 3));
    }
}

static void detail_hook(struct page *page, const json_t *hook)
{
    const json_t *files = json_object_get(hook, "files");
    page_section(page, "Scripts: what %s runs", page_value(page, hook, "hook"));
    page_code(page, doc_bytes(json_object_get(hook, "command")));
    if (!json_array_size(files)) {
        page_line(page, TONE_QUIET, "It names no file of this package.");
        return;
    }
    page_table(page, "File", "Reaches for", NULL);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        bool scanned = json_is_true(json_object_get(file, "scanned"));
        const char *reach = join_capabilities(page, json_object_get(file, "capabilities"), NULL);
        page_add(page, TONE_PLAIN, "%s", page_value(page, file, "path"));
        page_add(page, scanned ? TONE_PLAIN : TONE_WARN, "%s",
                 !scanned ? "unknown: not read as JavaScript"
                 : *reach ? reach
                          : "nothing seen");
    }
}

static void detail(struct page *page, const json_t *document)
{
    const json_t *install = doc_at(document, "scripts.install");
    for (size_t i = 0; i < json_array_size(install); i++)
        detail_hook(page, json_array_get(install, i));
    const json_t *capabilities = doc_at(document, "scripts.capabilities");
    for (size_t i = 0; i < json_array_size(capabilities); i++)
        detail_capability(page, json_array_get(capabilities, i));
    detail_names(page, "environment variables read", doc_at(document, "scripts.env"));
    detail_names(page, "hosts in URLs", doc_at(document, "scripts.hosts"));
}

const struct view scripts_view = {summary, detail};
