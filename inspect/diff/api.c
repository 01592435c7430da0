/* Declared exports by entry point, and the functions of C headers. */
#include "formats/code/member_row.h"
#include "inspect/diff/sections.h"

static json_t *delta_new(void)
{
    return json_pack("{s:[], s:[], s:[]}", "added", "removed", "changed");
}

static bool differs(const struct pair *pair)
{
    /* Members have no digest, which unlike a signature ignores layout and is never cut. */
    const char *key = doc_at(pair->before, "digest") ? "digest" : "signature";
    if (!bytes_equal(delta_field(pair->before, key), delta_field(pair->after, key)))
        return true;
    return !doc_at(pair->before, "deprecated") != !doc_at(pair->after, "deprecated");
}

/* Puts the name in the list where it belongs; true if that is `changed`. */
static bool file_name(json_t *delta, const struct pair *pair)
{
    bool both = pair->before && pair->after;
    if (both && !differs(pair))
        return false;
    json_array_append_new(doc_at(delta, both          ? "changed"
                                        : pair->after ? "added"
                                                      : "removed"),
                          doc_string(pair->key));
    return both;
}

static json_t *compare_named(struct arena *arena, const json_t *before, const json_t *after)
{
    json_t *delta = delta_new();
    struct pairs pairs = delta_pairs(arena, before, after, DELTA_BY("name"));
    for (size_t i = 0; i < pairs.count; i++)
        file_name(delta, &pairs.items[i]);
    return delta;
}

static void set_if_any(json_t *object, const char *key, json_t *delta)
{
    if (delta_any(delta))
        json_object_set(object, key, delta);
    json_decref(delta);
}

static json_t *describe_change(struct arena *arena, const struct pair *pair)
{
    json_t *change = json_pack("{s:o, s:o, s:o}", "name", doc_string(pair->key), "old",
                               doc_string(delta_field(pair->before, "signature")), "new",
                               doc_string(delta_field(pair->after, "signature")));
    set_if_any(change, "members",
               compare_named(arena, member_row_objects(arena, pair->before),
                             member_row_objects(arena, pair->after)));
    set_if_any(change, "values", delta_sets(pair->before, pair->after, "values"));
    if (doc_at(pair->after, "deprecated") && !doc_at(pair->before, "deprecated"))
        json_object_set_new(change, "deprecated", json_true());
    return change;
}

static void compare_export(struct arena *arena, json_t *delta, const struct pair *pair)
{
    if (file_name(delta, pair))
        json_array_append_new(doc_array(delta, "details"), describe_change(arena, pair));
}

static json_t *compare_entry(struct arena *arena, const struct pair *entry)
{
    json_t *delta = json_pack("{s:o, s:s}", "entry", doc_string(entry->key), "status",
                              !entry->before ? "added"
                              : entry->after ? "changed"
                                             : "removed");
    json_object_update_new(delta, delta_new());
    struct pairs exports = delta_pairs(arena, doc_at(entry->before, "exports"),
                                       doc_at(entry->after, "exports"), DELTA_BY("name"));
    json_t *at_run_time = doc_array(delta, "removed_at_run_time");
    for (const struct pair *pair = exports.items; pair < exports.items + exports.count; pair++) {
        compare_export(arena, delta, pair);
        if (!pair->after && !doc_text_is(pair->before, "kind", "interface") &&
            !doc_text_is(pair->before, "kind", "type"))
            json_array_append_new(at_run_time, doc_string(pair->key));
    }
    struct pair assigned = {BYTES("export="), doc_at(entry->before, "assigned"),
                            doc_at(entry->after, "assigned")};
    if (assigned.before || assigned.after)
        compare_export(arena, delta, &assigned);
    set_if_any(delta, "unresolved", delta_sets(entry->before, entry->after, "unresolved"));
    set_if_any(delta, "require", delta_sets(entry->before, entry->after, "require.exports.name"));
    return delta;
}

/* By name alone, since a function may move between headers. Repeats are an #if's other side. */
static json_t *functions_of(struct comparison *comparison, const json_t *report)
{
    json_t *functions = diff_scratch(comparison);
    struct map seen = {0};
    size_t i;
    const json_t *header;
    json_array_foreach (doc_at(report, "headers"), i, header) {
        size_t j;
        json_t *function;
        json_array_foreach (doc_at(header, "functions"), j, function)
            if (map_add(&comparison->arena, &seen, delta_field(function, "name")))
                json_array_append(functions, function);
    }
    return functions;
}

void diff_api(struct comparison *comparison)
{
    struct arena *arena = &comparison->arena;
    json_t *api = doc_array(comparison->out, "api");
    json_t *losses = diff_scratch(comparison);
    struct pairs entries = delta_pairs(arena, doc_at(comparison->before, "api"),
                                       doc_at(comparison->after, "api"), DELTA_BY("entry"));
    for (const struct pair *entry = entries.items; entry < entries.items + entries.count; entry++) {
        json_t *delta = doc_adopt(arena, compare_entry(arena, entry));
        if (delta_any(delta) || !entry->before || !entry->after || doc_at(delta, "unresolved") ||
            doc_at(delta, "require"))
            json_array_append(api, delta);
        size_t removed = json_array_size(doc_at(delta, "removed"));
        if (removed)
            json_array_append_new(losses,
                                  doc_printf("%zu from \"%.*s\"", removed, BYTES_ARG(entry->key)));
    }
    json_t *functions = compare_named(arena, functions_of(comparison, comparison->before),
                                      functions_of(comparison, comparison->after));
    json_object_set_new(comparison->out, "c_functions", functions);
    size_t removed = json_array_size(doc_at(functions, "removed"));
    if (removed)
        json_array_append_new(losses, doc_printf("%zu from C headers", removed));
    diff_flag(comparison, DIFF_API_REMOVED, "removed", losses);
}
