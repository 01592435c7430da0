/* Native code in a few lines: what is there, for which systems, who signed it, what it can do. */
#include "reports/views/natives.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"

enum { MOST_ROWS = 8, MOST_COLUMNS = 8, MOST_SIGNERS = 2, NAME_WIDTH = 44 };

static const struct label formats[] = {
    {"pe", "PE"}, {"elf", "ELF"}, {"macho", "Mach-O"}, {"wasm", "WebAssembly"}, {"ar", "ar"}, {0},
};

const struct label natives_capability_labels[] = {
    {"process", "start processes"},  {"network", "open sockets"},
    {"load-code", "load code"},      {"debug", "debug"},
    {"privilege", "set privileges"}, {0},
};

const struct label natives_protection_labels[] = {
    {"nx", "NX"},
    {"pie", "PIE"},
    {"aslr", "ASLR"},
    {"relro", "RELRO"},
    {"canary", "canary"},
    {"cfg", "CFG"},
    {"hardened_runtime", "hardened runtime"},
    {"fortify", "fortify"},
    {"cet", "CET"},
    {"bti", "BTI"},
    {"pac", "PAC"},
    {"safeseh", "SafeSEH"},
    {"high_entropy", "high-entropy ASLR"},
    {0},
};

/* The summary leaves out the rest, which most binaries lack. */
enum { USUAL_PROTECTIONS = 7 };

const char *natives_label(const struct label *labels, const char *key)
{
    while (labels->key && strcmp(labels->key, key) != 0)
        labels++;
    return labels->key ? labels->text : key;
}

static size_t count_where(const json_t *natives, const char *path, const char *value)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(natives); i++)
        count += doc_text_is(json_array_get(natives, i), path, value);
    return count;
}

static void summarise_count(struct page *page, const json_t *natives)
{
    size_t embedded = 0;
    size_t addons = 0;
    size_t malformed = 0;
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *native = json_array_get(natives, i);
        embedded += json_array_size(doc_at(native, "embedded"));
        addons += json_is_true(doc_at(native, "node_addon"));
        malformed += doc_at(native, "error") != NULL;
    }
    page_field(page, "Native", TONE_PLAIN, "%s",
               page_count(page, json_array_size(natives), "binary", "binaries"));
    const char *separator = ": ";
    for (const struct label *format = formats; format->key; format++) {
        size_t count = count_where(natives, "format", format->key);
        if (count) {
            page_add(page, TONE_PLAIN, "%s%zu %s", separator, count, format->text);
            separator = ", ";
        }
    }
    if (addons)
        page_add(page, TONE_PLAIN, "; %s", page_count(page, addons, "Node addon", "Node addons"));
    if (embedded)
        page_add(page, TONE_WARN, "; %s embedded",
                 page_count(page, embedded, "executable", "executables"));
    if (malformed)
        page_add(page, TONE_BAD, "; %zu not read in full", malformed);
}

static const json_t *place_in(const json_t *places, const char *system, const char *arch)
{
    for (size_t i = 0; i < json_array_size(places); i++) {
        const json_t *place = json_array_get(places, i);
        if (doc_text_is(place, "system", system) && doc_text_is(place, "arch", arch))
            return place;
    }
    return NULL;
}

/* Only glibc and Apple's systems: the Windows or kernel that a header names is always ancient. */
static const char *needs_of(struct page *page, const json_t *table, const char *system)
{
    bool apple = strcmp(system, "macos") == 0 || strcmp(system, "ios") == 0;
    const json_t *cells = doc_at(table, "cells");
    const char *lowest = NULL;
    const char *highest = NULL;
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        const char *version = doc_text(cell, apple ? "os_min" : "glibc_min");
        if (!version || !doc_text_is(cell, "system", system))
            continue;
        if (!lowest || strverscmp(version, lowest) < 0)
            lowest = version;
        if (!highest || strverscmp(version, highest) > 0)
            highest = version;
    }
    if (!lowest)
        return "";
    bool same = strcmp(lowest, highest) == 0;
    return arena_printf(&page->arena, "%s %s%s%s", apple ? system : "glibc", lowest,
                        same ? "" : " to ", same ? "" : highest);
}

static void add_cell(struct page *page, const json_t *table, const char *system, const char *arch)
{
    const json_t *cell = place_in(doc_at(table, "cells"), system, arch);
    if (cell)
        page_add(page, TONE_PLAIN, "%s", page_value(page, cell, "count"));
    else if (place_in(doc_at(table, "gaps"), system, arch))
        page_add(page, TONE_WARN, "missing");
    else
        page_add(page, TONE_QUIET, "-");
}

static void summarise_platforms(struct page *page, const json_t *table)
{
    const json_t *systems = doc_at(table, "systems");
    const json_t *processors = doc_at(table, "processors");
    size_t rows = json_array_size(systems);
    size_t columns = json_array_size(processors);
    if (!rows || !columns)
        return;
    if ((rows == 1 && columns == 1) || rows > MOST_ROWS || columns > MOST_COLUMNS) {
        const char *needs =
            rows == 1 ? needs_of(page, table, page_value(page, json_array_get(systems, 0), NULL))
                      : "";
        page_field(page, "", TONE_PLAIN, "for %s on %s%s%s", page_join(page, systems, 4),
                   page_join(page, processors, 4), *needs ? ", needs " : "", needs);
        return;
    }
    page_table(page, "system", NULL);
    for (size_t j = 0; j < columns; j++)
        page_column(page, page_value(page, json_array_get(processors, j), NULL));
    page_column(page, "needs");
    for (size_t i = 0; i < rows; i++) {
        const char *system = page_value(page, json_array_get(systems, i), NULL);
        page_add(page, TONE_PLAIN, "%s", system);
        for (size_t j = 0; j < columns; j++)
            add_cell(page, table, system, page_value(page, json_array_get(processors, j), NULL));
        page_add(page, TONE_PLAIN, "%s", needs_of(page, table, system));
    }
}

enum standing natives_standing(const json_t *native)
{
    if (doc_text_is(native, "signature.digest", "mismatch") ||
        doc_text_is(native, "signature.signature", "invalid"))
        return STANDING_BROKEN;
    if (doc_text_is(native, "signature.signature", "unsupported"))
        return STANDING_UNCHECKED;
    if (doc_text_is(native, "signature.signature", "adhoc"))
        return STANDING_AD_HOC;
    if (!doc_text_is(native, "signature.signature", "valid"))
        return STANDING_UNSIGNED;
    return doc_text_is(native, "signature.trust", "trusted") ? STANDING_TRUSTED : STANDING_CLAIMED;
}

/* Maps each name to how many binaries of this standing bear it. */
static json_t *count_signers(struct page *page, const json_t *natives, enum standing standing)
{
    json_t *counts = doc_adopt(&page->arena, json_object());
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *native = json_array_get(natives, i);
        if (natives_standing(native) != standing)
            continue;
        const char *name = doc_text(native, "signature.organization");
        name = name ? name : page_value(page, native, "signature.signer");
        doc_set_integer(counts, name,
                        (uint64_t)json_integer_value(json_object_get(counts, name)) + 1);
    }
    return counts;
}

static void summarise_signers(struct page *page, const json_t *natives, enum standing standing)
{
    json_t *counts = count_signers(page, natives, standing);
    size_t shown = 0;
    const char *name;
    json_t *count;
    json_object_foreach (counts, name, count) {
        if (shown++ == MOST_SIGNERS) {
            page_add(page, TONE_PLAIN, "; %zu more", json_object_size(counts) - MOST_SIGNERS);
            return;
        }
        name = page_clip(page, name, NAME_WIDTH);
        if (standing == STANDING_TRUSTED)
            page_field(page, "", TONE_GOOD, "%lld by %s, trusted", json_integer_value(count), name);
        else
            page_field(page, "", TONE_PLAIN,
                       "%lld claimed by \"%s\", which no trusted root confirms",
                       json_integer_value(count), name);
    }
}

static void summarise_signatures(struct page *page, const json_t *natives)
{
    static const struct {
        enum standing standing;
        enum tone tone;
        const char *words;
    } parts[] = {
        {STANDING_BROKEN, TONE_BAD, "changed or damaged since signing"},
        {STANDING_UNCHECKED, TONE_WARN, "could not be checked"},
        {STANDING_CLAIMED, TONE_PLAIN, "intact"},
        {STANDING_AD_HOC, TONE_PLAIN, "ad hoc"},
        {STANDING_UNSIGNED, TONE_PLAIN, "unsigned"},
    };
    if (!count_where(natives, "format", "pe") && !count_where(natives, "format", "macho"))
        return;
    size_t counts[STANDING_COUNT] = {0};
    for (size_t i = 0; i < json_array_size(natives); i++)
        counts[natives_standing(json_array_get(natives, i))]++;
    counts[STANDING_CLAIMED] += counts[STANDING_TRUSTED];

    page_field(page, "Signatures", TONE_PLAIN, "%s", "");
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (counts[parts[i].standing]) {
            page_add(page, parts[i].tone, "%s%zu %s", separator, counts[parts[i].standing],
                     parts[i].words);
            separator = "; ";
        }
    }
    summarise_signers(page, natives, STANDING_TRUSTED);
    summarise_signers(page, natives, STANDING_CLAIMED);
}

static void summarise_hardening(struct page *page, const json_t *natives)
{
    json_t *everywhere = doc_adopt(&page->arena, json_array());
    json_t *lacking = doc_adopt(&page->arena, json_array());
    for (size_t i = 0; i < USUAL_PROTECTIONS; i++) {
        const struct label *protection = &natives_protection_labels[i];
        const char *path = arena_printf(&page->arena, "hardening.%s", protection->key);
        size_t no = count_where(natives, path, "no");
        size_t partial = count_where(natives, path, "partial");
        if (no)
            json_array_append_new(lacking, doc_printf("no %s in %zu", protection->text, no));
        else if (partial)
            json_array_append_new(lacking,
                                  doc_printf("partial %s in %zu", protection->text, partial));
        else if (count_where(natives, path, "yes") && !count_where(natives, path, "unknown"))
            json_array_append_new(everywhere, json_string(protection->text));
    }
    if (json_array_size(lacking))
        page_field(page, "Hardening", TONE_WARN, "%s", page_join(page, lacking, 0));
    else if (json_array_size(everywhere))
        page_field(page, "Hardening", TONE_PLAIN, "%s, wherever they apply",
                   page_join(page, everywhere, 0));
}

static size_t count_capable(const json_t *natives, const char *capability)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(natives); i++)
        count +=
            count_where(doc_at(json_array_get(natives, i), "capabilities"), "name", capability);
    return count;
}

/* Go and static programs make their own system calls, so their imports say little. */
static size_t count_opaque(const json_t *natives)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *native = json_array_get(natives, i);
        count += json_is_true(doc_at(native, "static")) || json_is_true(doc_at(native, "dotnet")) ||
                 doc_text_is(native, "language", "go");
    }
    return count;
}

static void summarise_capabilities(struct page *page, const json_t *natives)
{
    json_t *parts = doc_adopt(&page->arena, json_array());
    for (const struct label *label = natives_capability_labels; label->key; label++) {
        size_t count = count_capable(natives, label->key);
        if (count)
            json_array_append_new(parts, doc_printf("%s (%zu)", label->text, count));
    }
    size_t opaque = count_opaque(natives);
    if (json_array_size(parts) || opaque)
        page_field(page, "Can", TONE_PLAIN, "%s", page_join(page, parts, 0));
    if (opaque)
        page_add(page, TONE_QUIET, "%sunknown for %zu (static, Go or .NET)",
                 json_array_size(parts) ? "; " : "", opaque);
}

static void summary(struct page *page, const json_t *report)
{
    const json_t *natives = doc_at(report, "natives");
    if (!json_array_size(natives))
        return;
    summarise_count(page, natives);
    summarise_platforms(page, doc_at(report, "platforms"));
    summarise_signatures(page, natives);
    summarise_hardening(page, natives);
    summarise_capabilities(page, natives);
}

const struct view natives_view = {summary, natives_detail};
