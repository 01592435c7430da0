/* What the package's declarations and headers offer. */
#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "formats/code/member_row.h"
#include "reports/views/views.h"

enum { ENTRIES_NAMED = 3, NAME_WIDTH = 24, VALUES_SHOWN = 24 };

struct totals {
    size_t entries, ambient, globals, deprecated, unresolved;
};

static bool is_ambient(const json_t *entry)
{
    return json_is_true(json_object_get(entry, "ambient"));
}

static void count_entry(struct totals *totals, const json_t *entry)
{
    const json_t *exports = json_object_get(entry, "exports");
    if (is_ambient(entry)) {
        bool global = doc_text_is(entry, "entry", "(global)");
        totals->globals += global ? json_array_size(exports) : 0;
        totals->ambient += !global;
        return;
    }
    totals->entries++;
    totals->unresolved += json_array_size(json_object_get(entry, "unresolved"));
    for (size_t i = 0; i < json_array_size(exports); i++) {
        const json_t *export = json_array_get(exports, i);
        totals->deprecated += packed_field(export, "deprecated").type != PACKED_END;
        totals->unresolved += bytes_is(packed_field(export, "kind").text, "unresolved");
    }
}

static const char *offer(struct page *page, const json_t *entry)
{
    size_t count = json_array_size(json_object_get(entry, "exports"));
    const char *exports = page_count(page, count, "export", "exports");
    if (!json_object_get(entry, "assigned"))
        return count ? exports : "empty";
    struct bytes assigned = packed_field(json_object_get(entry, "assigned"), "kind").text;
    const char *kind = page_clip(page, page_inert(page, assigned), NAME_WIDTH);
    return arena_printf(&page->arena, "one %s%s%s", kind, count ? ", " : "", count ? exports : "");
}

static void add_note(struct page *page, bool *started, size_t count, const char *one,
                     const char *many)
{
    if (!count)
        return;
    if (*started)
        page_add(page, TONE_QUIET, ", %s", page_count(page, count, one, many));
    else
        page_field(page, "", TONE_QUIET, "%s", page_count(page, count, one, many));
    *started = true;
}

static void summarise_entries(struct page *page, const json_t *document)
{
    const json_t *api = json_object_get(document, "api");
    size_t untyped = json_array_size(json_object_get(document, "untyped_entries"));
    if (!json_array_size(api)) {
        if (untyped)
            page_field(page, "API", TONE_QUIET, "no declarations");
        return;
    }
    struct totals totals = {0};
    for (size_t i = 0; i < json_array_size(api); i++) {
        const json_t *entry = json_array_get(api, i);
        count_entry(&totals, entry);
        if (i && (is_ambient(entry) || totals.entries > ENTRIES_NAMED))
            continue;
        const char *name = page_clip(page, page_value(page, entry, "entry"), NAME_WIDTH);
        if (i == 0)
            page_field(page, "API", TONE_PLAIN, "%s (%s)", name, offer(page, entry));
        else
            page_add(page, TONE_PLAIN, ", %s (%s)", name, offer(page, entry));
    }
    if (totals.entries > ENTRIES_NAMED)
        page_add(page, TONE_PLAIN, " and %s",
                 page_count(page, totals.entries - ENTRIES_NAMED, "more entry", "more entries"));
    bool started = false;
    add_note(page, &started, totals.ambient, "ambient module", "ambient modules");
    add_note(page, &started, totals.globals, "global", "globals");
    add_note(page, &started, totals.deprecated, "deprecated", "deprecated");
    add_note(page, &started, totals.unresolved, "unresolved re-export", "unresolved re-exports");
    add_note(page, &started, untyped, "untyped entry", "untyped entries");
}

static void summarise_headers(struct page *page, const json_t *headers)
{
    size_t declared = 0;
    size_t exported = 0;
    for (size_t i = 0; i < json_array_size(headers); i++) {
        const json_t *functions = json_object_get(json_array_get(headers, i), "functions");
        declared += json_array_size(functions);
        for (size_t j = 0; j < json_array_size(functions); j++)
            exported += json_array_size(doc_at(json_array_get(functions, j), "exported_by")) > 0;
    }
    if (declared)
        page_field(page, "Headers", TONE_PLAIN, "%s in %s; bundled libraries export %s",
                   page_count(page, declared, "function", "functions"),
                   page_count(page, json_array_size(headers), "C header", "C headers"),
                   exported ? page_count(page, exported, "of them", "of them") : "none");
}

static void summary(struct page *page, const json_t *document)
{
    summarise_entries(page, document);
    summarise_headers(page, json_object_get(document, "headers"));
}

static const char *remarks(struct page *page, const json_t *item)
{
    const json_t *deprecated = json_object_get(item, "deprecated");
    const char *doc = page_value(page, item, "doc");
    if (json_array_size(json_object_get(item, "values")) > 1 &&
        strstr(page_value(page, item, "signature"), "…"))
        doc = arena_printf(&page->arena, "%s%sValues: %s.", doc, *doc ? " " : "",
                           page_join(page, json_object_get(item, "values"), VALUES_SHOWN));
    if (!deprecated)
        return doc;
    return arena_printf(&page->arena, "Deprecated%s%s", json_is_string(deprecated) ? ": " : ". ",
                        json_is_string(deprecated) ? page_value(page, deprecated, NULL) : doc);
}

/* `owner` is the export, if `item` is one of its members. */
static void add_row(struct page *page, const json_t *item, const json_t *owner)
{
    const char *path = page_value(page, json_object_get(item, "path") ? item : owner, "path");
    page_add(page, owner ? TONE_QUIET : TONE_PLAIN, "%s%s%s", page_value(page, owner, "name"),
             owner ? "." : "", page_value(page, item, "name"));
    page_add(page, TONE_QUIET, "%s", page_value(page, item, "kind"));
    page_add(page, TONE_PLAIN, "%s", page_value(page, item, "signature"));
    page_add(page, json_object_get(item, "deprecated") ? TONE_WARN : TONE_PLAIN, "%s",
             remarks(page, item));
    page_add(page, TONE_QUIET, "%s:%s", path, page_value(page, item, "line"));
}

static void add_export(struct page *page, const json_t *export)
{
    add_row(page, export, NULL);
    struct arena scratch = {0};
    const json_t *members = member_row_objects(&scratch, export);
    for (size_t i = 0; i < json_array_size(members); i++)
        add_row(page, json_array_get(members, i), export);
    arena_free(&scratch);
}

static void detail_module(struct page *page, const json_t *module)
{
    const json_t *exports = json_object_get(module, "exports");
    const json_t *assigned = json_object_get(module, "assigned");
    if (json_array_size(json_object_get(module, "unresolved")))
        page_line(page, TONE_WARN, "Also everything from %s, which is not in this package.",
                  page_join(page, json_object_get(module, "unresolved"), 0));
    if (assigned)
        page_line(page, TONE_PLAIN, "The module itself is %s.", page_value(page, assigned, "name"));
    if (!assigned && !json_array_size(exports))
        return;
    page_table(page, "Name", "Kind", "Signature", "Notes", "Place", NULL);
    if (assigned)
        add_export(page, assigned);
    for (size_t i = 0; i < json_array_size(exports); i++)
        add_export(page, json_array_get(exports, i));
}

static void detail_entry(struct page *page, const json_t *entry)
{
    const char *name = page_value(page, entry, "entry");
    page_section(page, "API of %s (%s)", name, offer(page, entry));
    page_line(page, TONE_QUIET, "Declared in %s.", page_value(page, entry, "path"));
    detail_module(page, entry);
    const json_t *required = json_object_get(entry, "require");
    if (!json_object_get(required, "exports"))
        return;
    page_section(page, "API of %s through require (%s)", name, offer(page, required));
    page_line(page, TONE_QUIET, "Declared in %s.", page_value(page, required, "path"));
    detail_module(page, required);
}

static void detail_headers(struct page *page, const json_t *headers)
{
    if (!json_array_size(headers))
        return;
    page_section(page, "Functions in C headers");
    page_table(page, "Function", "Exported by", "Place", NULL);
    for (size_t i = 0; i < json_array_size(headers); i++) {
        const json_t *header = json_array_get(headers, i);
        const json_t *functions = json_object_get(header, "functions");
        for (size_t j = 0; j < json_array_size(functions); j++) {
            const json_t *function = json_array_get(functions, j);
            const json_t *exporters = json_object_get(function, "exported_by");
            page_add(page, TONE_PLAIN, "%s", page_value(page, function, "signature"));
            page_add(page, json_array_size(exporters) ? TONE_PLAIN : TONE_QUIET, "%s",
                     json_array_size(exporters) ? page_join(page, exporters, 3) : "none");
            page_add(page, TONE_QUIET, "%s:%s", page_value(page, header, "path"),
                     page_value(page, function, "line"));
        }
    }
}

static void detail(struct page *page, const json_t *document)
{
    const json_t *api = json_object_get(document, "api");
    for (size_t i = 0; i < json_array_size(api); i++)
        detail_entry(page, json_array_get(api, i));
    const json_t *untyped = json_object_get(document, "untyped_entries");
    if (json_array_size(untyped) && json_array_size(api)) {
        page_section(page, "Entries without declarations");
        page_line(page, TONE_PLAIN, "%s", page_join(page, untyped, 0));
    }
    detail_headers(page, json_object_get(document, "headers"));
}

const struct view api_view = {summary, detail};
