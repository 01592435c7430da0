/* The table of systems by processors, and the builds that a user would expect and not find. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/native/natives.h"

/* Only these can be gaps: nobody misses a macOS build for s390x. */
static const struct usual_system {
    const char *system, *os, *libc;
} usual_systems[] = {
    {"linux", "linux", "glibc"},
    {"linux-musl", "linux", "musl"},
    {"macos", "macos"},
    {"windows", "windows"},
};
static const char *const usual_processors[] = {"aarch64", "x86_64"};

static const char *system_of(const json_t *native)
{
    return doc_text_is(native, "libc", "musl") ? "linux-musl" : doc_text(native, "os");
}

static json_t *cell_at(const json_t *cells, const char *system, const char *arch)
{
    for (size_t i = 0; i < json_array_size(cells); i++) {
        json_t *cell = json_array_get(cells, i);
        if (doc_text_is(cell, "system", system) && doc_text_is(cell, "arch", arch))
            return cell;
    }
    return NULL;
}

static void count_native(json_t *table, const json_t *native)
{
    const char *system = system_of(native);
    const char *arch = doc_text(native, "arch");
    json_t *cells = doc_array(table, "cells");
    json_t *cell = cell_at(cells, system, arch);
    if (!cell) {
        cell = json_pack("{ss ss}", "system", system, "arch", arch);
        json_array_append_new(cells, cell);
    }
    doc_set_integer(cell, "count", (uint64_t)doc_integer(cell, "count") + 1);

    static const char *const minimums[] = {"glibc_min", "os_min"};
    for (size_t i = 0; i < COUNT_OF(minimums); i++) {
        json_t *own = doc_at(native, minimums[i]);
        if (native_compare_versions(doc_bytes(own), doc_bytes(doc_at(cell, minimums[i]))) > 0)
            json_object_set(cell, minimums[i], own);
    }
}

/* A static program runs with either C library. */
static bool needs_glibc(const json_t *natives)
{
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *native = json_array_get(natives, i);
        if (doc_text_is(native, "libc", "glibc") && !json_is_true(doc_at(native, "static")))
            return true;
    }
    return false;
}

static bool any_cell(const json_t *cells, const char *key, const char *value)
{
    for (size_t i = 0; i < json_array_size(cells); i++)
        if (doc_text_is(json_array_get(cells, i), key, value))
            return true;
    return false;
}

static bool is_expected(const struct scan *scan, const json_t *natives, const json_t *cells,
                        const struct usual_system *usual)
{
    if (!natives_manifest_allows(scan, "os", usual->os) ||
        (usual->libc && !natives_manifest_allows(scan, "libc", usual->libc)))
        return false;
    if (any_cell(cells, "system", usual->system))
        return true;
    if (strcmp(usual->system, "linux-musl") == 0)
        return needs_glibc(natives) && (scan->manifest || json_array_size(cells) > 1);
    return natives_manifest_names(scan, "os", usual->os) &&
           !(usual->libc && any_cell(cells, "system", "linux-musl"));
}

static void find_gaps(const struct scan *scan, const json_t *natives, json_t *table)
{
    const json_t *cells = doc_array(table, "cells");
    for (size_t i = 0; i < COUNT_OF(usual_systems); i++) {
        const char *system = usual_systems[i].system;
        if (!is_expected(scan, natives, cells, &usual_systems[i]) || cell_at(cells, system, "any"))
            continue;
        for (size_t j = 0; j < COUNT_OF(usual_processors); j++) {
            const char *arch = usual_processors[j];
            bool wanted =
                natives_manifest_names(scan, "cpu", arch) ||
                (any_cell(cells, "arch", arch) && natives_manifest_allows(scan, "cpu", arch));
            if (wanted && !cell_at(cells, system, arch))
                json_array_append_new(doc_array(table, "gaps"),
                                      json_pack("{ss ss}", "system", system, "arch", arch));
        }
    }
}

static void add_headings(json_t *table, const json_t *places)
{
    for (size_t i = 0; i < json_array_size(places); i++) {
        json_array_append(doc_array(table, "systems"), doc_at(json_array_get(places, i), "system"));
        json_array_append(doc_array(table, "processors"),
                          doc_at(json_array_get(places, i), "arch"));
    }
}

static int compare_cells(const json_t *a, const json_t *b)
{
    int order = strcmp(doc_text(a, "system"), doc_text(b, "system"));
    return order ? order : strcmp(doc_text(a, "arch"), doc_text(b, "arch"));
}

json_t *natives_platform_table(const struct scan *scan, const json_t *natives)
{
    json_t *table = json_pack("{s[] s[] s[] s[]}", "systems", "processors", "cells", "gaps");
    if (!json_array_size(natives))
        return table;
    for (size_t i = 0; i < json_array_size(natives); i++)
        count_native(table, json_array_get(natives, i));
    doc_sort(doc_array(table, "cells"), compare_cells);
    find_gaps(scan, natives, table);
    add_headings(table, doc_array(table, "cells"));
    add_headings(table, doc_array(table, "gaps"));
    doc_sort_unique(doc_array(table, "systems"));
    doc_sort_unique(doc_array(table, "processors"));
    return table;
}
