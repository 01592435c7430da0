/* The functions of C headers, and which bundled library has each. */
#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "formats/code/header.h"
#include "formats/code/syntax.h"
#include "inspect/code/code.h"

static bool is_cpp(const char *path)
{
    return strchr(path, '.') &&
           syntax_is_one_of(bytes_after_last(bytes_str(path), '.'), "hpp hh hxx");
}

bool headers_is_header(const char *path)
{
    return bytes_ends(bytes_str(path), BYTES(".h")) || is_cpp(path);
}

void headers_visit(struct visit *visit, struct api_facts *facts)
{
    struct error error;
    facts->header = ARENA_NEW(visit->arena, struct header);
    if (!header_read(visit->arena, visit->data, is_cpp(visit->member->path), facts->header, &error))
        report_finding(visit_report(visit), &code_rules[CODE_DECLARATIONS_UNREAD],
                       visit->member->path, "%s", error.message);
}

struct exporters {
    struct map by_name;
    bool initials[UINT8_MAX + 1]; /* of the names: most symbols are ruled out by theirs */
};

/* A function's `exported_by`, which every header that declares it shares. */
static json_t *exporters_of(struct arena *arena, struct exporters *exporters, struct bytes name)
{
    void **slot = map_slot(arena, &exporters->by_name, name);
    exporters->initials[name.size ? name.data[0] : 0] = true;
    return *slot = *slot ? *slot : doc_adopt(arena, json_array());
}

static json_t *describe(struct arena *arena, const struct header *header,
                        struct exporters *exporters)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < header->functions.count; i++) {
        const struct header_function *function = &header->functions.items[i];
        json_array_append_new(functions,
                              json_pack("{sososIsO}", "name", doc_string(function->name),
                                        "signature", doc_string(function->signature), "line",
                                        (json_int_t)function->line, "exported_by",
                                        exporters_of(arena, exporters, function->name)));
    }
    return functions;
}

static json_t *exporters_named(const struct exporters *exporters, struct bytes name)
{
    return name.size && exporters->initials[name.data[0]]
               ? map_get(&exporters->by_name, bytes_until(name, '@'))
               : NULL;
}

/* Mach-O and 32-bit Windows put "_" before a C name; stdcall and ELF versions add "@...". */
static json_t *exporters_of_symbol(const struct exporters *exporters, struct bytes symbol,
                                   bool decorated)
{
    json_t *found = NULL;
    if (decorated && bytes_starts(symbol, BYTES("_")))
        found = exporters_named(exporters, bytes_from(symbol, 1));
    return found ? found : exporters_named(exporters, symbol);
}

static void match_exports(const json_t *native, const struct exporters *exporters)
{
    json_t *path = json_object_get(native, "path");
    bool decorated = doc_text_is(native, "format", "macho") ||
                     doc_text_is(native, "format", "ar") ||
                     (doc_text_is(native, "format", "pe") && doc_text_is(native, "arch", "x86"));
    struct unpacking symbols;
    packed_open(json_object_get(native, "exports"), &symbols);
    packed_next(&symbols);
    for (struct packed_item symbol; (symbol = packed_next(&symbols)).type == JSON_STRING;) {
        json_t *paths = exporters_of_symbol(exporters, symbol.text, decorated);
        /* The slices of one file follow each other. */
        if (paths && !json_equal(json_array_get(paths, json_array_size(paths) - 1), path))
            json_array_append(paths, path);
    }
}

void headers_finish(struct scan *scan)
{
    struct exporters exporters = {0};
    for (size_t i = 0; i < scan->noted[ANALYSIS_API].count; i++) {
        const struct member *member = scan->noted[ANALYSIS_API].items[i];
        const struct api_facts *facts =
            headers_is_header(member->path) ? scan_facts(scan, member, ANALYSIS_API) : NULL;
        if (facts && facts->header && facts->header->functions.count)
            json_array_append_new(doc_array(scan->report, "headers"),
                                  json_pack("{soso}", "path", doc_string(bytes_str(member->path)),
                                            "functions",
                                            describe(&scan->arena, facts->header, &exporters)));
    }
    const json_t *natives = json_object_get(scan->report, "natives");
    for (size_t i = 0; exporters.by_name.count && i < json_array_size(natives); i++)
        match_exports(json_array_get(natives, i), &exporters);
}
