/* Binaries, slice by slice. Imports are compared by symbol, whichever library supplies them. */
#include "formats/base/memory.h"
#include "inspect/diff/sections.h"

static const char *const sets[][2] = {
    {"capabilities", "capabilities.name"},
    {"notable_imports", "capabilities.evidence"},
    {"imports", "imports"},
    {"exports", "exports"},
    {"libraries", "libraries"},
    {"search_paths", "search_paths"},
    {"hosts", "hosts"},
    {"embedded", "embedded.sha256"},
};

static const char *const facts[] = {
    "format",
    "os",
    "kind",
    "libc",
    "glibc_min",
    "os_min",
    "signature.digest",
    "signature.signature",
    "signature.trust",
    "signature.signer",
    "vouched_by",
};

/* The paths that each finding names. */
struct concerns {
    json_t *unseen, *signers, *hardening;
};

/* The old binaries under the paths that they have now. */
static json_t *renamed(struct comparison *comparison)
{
    json_t *all = diff_scratch(comparison);
    size_t i;
    json_t *native;
    json_array_foreach (doc_at(comparison->before, "natives"), i, native) {
        json_t *copy = json_copy(native);
        json_object_set(copy, "was", doc_at(native, "path"));
        json_object_set_new(copy, "path",
                            doc_string(diff_path_now(comparison, delta_field(native, "path"))));
        json_array_append_new(all, copy);
    }
    return all;
}

static json_t *components_of(struct comparison *comparison, const json_t *native)
{
    json_t *names = diff_scratch(comparison);
    size_t i;
    const json_t *component;
    json_array_foreach (doc_at(native, "components"), i, component)
        json_array_append_new(names,
                              doc_printf("%.*s %.*s", BYTES_ARG(delta_field(component, "name")),
                                         BYTES_ARG(delta_field(component, "version"))));
    return names;
}

static bool lost_signer(const json_t *before, const json_t *after)
{
    if (!doc_text_is(before, "signature.signature", "valid"))
        return false;
    return !doc_text_is(after, "signature.signature", "valid") ||
           !json_equal(doc_at(before, "signature.signer"), doc_at(after, "signature.signer")) ||
           (doc_text_is(before, "signature.trust", "trusted") &&
            !doc_text_is(after, "signature.trust", "trusted"));
}

static bool is_weaker(const json_t *change)
{
    return (doc_text_is(change, "old", "yes") && doc_text_is(change, "new", "partial")) ||
           (doc_text_is(change, "new", "no") &&
            (doc_text_is(change, "old", "yes") || doc_text_is(change, "old", "partial")));
}

static void note_concerns(const struct pair *pair, const json_t *hardening,
                          const struct concerns *concerns)
{
    struct bytes path = delta_field(pair->after, "path");
    if (lost_signer(pair->before, pair->after))
        json_array_append_new(concerns->signers, doc_string(path));
    if (json_array_size(doc_at(pair->after, "embedded")) >
        json_array_size(doc_at(pair->before, "embedded")))
        json_array_append_new(concerns->unseen, doc_printf("inside %.*s", BYTES_ARG(path)));
    size_t i;
    const json_t *change;
    json_array_foreach (hardening, i, change)
        if (is_weaker(change))
            json_array_append_new(concerns->hardening,
                                  doc_printf("%.*s in %.*s", BYTES_ARG(delta_field(change, "name")),
                                             BYTES_ARG(path)));
}

static json_t *compare_binary(struct comparison *comparison, const struct pair *pair)
{
    const json_t *before = pair->before;
    const json_t *after = pair->after;
    json_t *item = json_pack("{s:O?, s:O?, s:O?, s:O?}", "path", doc_at(after, "path"), "arch",
                             doc_at(after, "arch"), "old_size", doc_at(before, "size"), "new_size",
                             doc_at(after, "size"));
    json_object_set(item, "kind", doc_at(after, "kind"));
    if (!json_equal(doc_at(before, "was"), doc_at(after, "path")))
        json_object_set(item, "from", doc_at(before, "was"));
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        json_object_set_new(item, sets[i][0], delta_sets(before, after, sets[i][1]));
    json_object_set_new(
        item, "components",
        delta_sets(components_of(comparison, before), components_of(comparison, after), ""));
    delta_objects(doc_array(item, "hardening"), "", doc_at(before, "hardening"),
                  doc_at(after, "hardening"));
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        delta_value(doc_array(item, "facts"), bytes_str(facts[i]), doc_at(before, facts[i]),
                    doc_at(after, facts[i]));
    return item;
}

static json_t *describe_binary(const json_t *native)
{
    json_t *item = json_pack("{s:O?, s:O?, s:O?, s:O?}", "path", doc_at(native, "path"), "arch",
                             doc_at(native, "arch"), "os", doc_at(native, "os"), "signer",
                             doc_at(native, "signature.signer"));
    delta_collect(doc_array(item, "capabilities"), native, "capabilities.name");
    return item;
}

static json_t *platforms_of(struct comparison *comparison, const json_t *report)
{
    json_t *names = diff_scratch(comparison);
    size_t i;
    const json_t *cell;
    json_array_foreach (doc_at(report, "platforms.cells"), i, cell)
        json_array_append_new(names, doc_printf("%.*s/%.*s", BYTES_ARG(delta_field(cell, "system")),
                                                BYTES_ARG(delta_field(cell, "arch"))));
    return names;
}

void diff_natives(struct comparison *comparison)
{
    json_t *natives = json_pack("{s:[], s:[], s:[]}", "added", "removed", "changed");
    json_object_set_new(comparison->out, "natives", natives);
    struct concerns concerns = {diff_scratch(comparison), diff_scratch(comparison),
                                diff_scratch(comparison)};
    size_t unchanged = 0;
    struct pairs pairs =
        delta_pairs(&comparison->arena, renamed(comparison), doc_at(comparison->after, "natives"),
                    DELTA_BY("path", "arch"));
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        if (!pair->after) {
            json_array_append_new(doc_at(natives, "removed"), describe_binary(pair->before));
        } else if (!pair->before) {
            json_array_append_new(doc_at(natives, "added"), describe_binary(pair->after));
            delta_collect(concerns.unseen, pair->after, "path");
        } else if (json_equal(doc_at(pair->before, "sha256"), doc_at(pair->after, "sha256"))) {
            unchanged++;
        } else {
            json_t *item = compare_binary(comparison, pair);
            json_array_append_new(doc_at(natives, "changed"), item);
            note_concerns(pair, doc_at(item, "hardening"), &concerns);
        }
    }
    doc_set_integer(natives, "unchanged", unchanged);
    diff_set(comparison, "signers", comparison->before, comparison->after,
             "natives.signature.signer");
    diff_set(comparison, "platforms", platforms_of(comparison, comparison->before),
             platforms_of(comparison, comparison->after), "");
    doc_sort_unique(concerns.unseen);
    diff_flag(comparison, DIFF_BINARY, "new", concerns.unseen);
    diff_flag(comparison, DIFF_SIGNER, "not signed as before", concerns.signers);
    diff_flag(comparison, DIFF_HARDENING, "lost", concerns.hardening);
}
