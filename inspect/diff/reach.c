/* What the package reaches for, and how it claims to contain. Sets span the whole package. */
#include "inspect/diff/sections.h"

/* {capabilities, commands, hosts}, from scripts and binaries together. */
static json_t *reach_of(struct comparison *comparison, const json_t *report)
{
    json_t *reach = doc_adopt(&comparison->arena, json_object());
    delta_collect(doc_array(reach, "hosts"), report, "scripts.hosts.name");
    delta_collect(doc_array(reach, "hosts"), report, "natives.hosts");

    json_t *capabilities = doc_array(reach, "capabilities");
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(report, "scripts.capabilities"), i, item) {
        delta_collect(capabilities, item, "name");
        if (doc_text_is(item, "name", "child_process"))
            delta_collect(doc_array(reach, "commands"), item, "uses.details");
    }
    json_t *native = diff_scratch(comparison);
    delta_collect(native, report, "natives.capabilities.name");
    json_array_foreach (native, i, item)
        json_array_append_new(capabilities, doc_printf("native:%.*s", BYTES_ARG(doc_bytes(item))));
    return reach;
}

/* The scripts that have a capability which they lacked, under this name or their old one. */
static json_t *files_gaining(struct comparison *comparison, const struct pair *capability)
{
    json_t *had = diff_scratch(comparison);
    size_t i;
    const json_t *path;
    json_array_foreach (doc_at(capability->before, "paths"), i, path)
        json_array_append_new(had, doc_string(diff_path_now(comparison, doc_bytes(path))));
    json_t *delta = delta_sets(had, doc_at(capability->after, "paths"), "");
    return doc_at(doc_adopt(&comparison->arena, delta), "added");
}

static void list_gaining_files(struct comparison *comparison, json_t *files)
{
    struct pairs pairs =
        delta_pairs(&comparison->arena, doc_at(comparison->before, "scripts.capabilities"),
                    doc_at(comparison->after, "scripts.capabilities"), DELTA_BY("name"));
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        json_t *paths = files_gaining(comparison, pair);
        if (json_array_size(paths))
            json_array_append_new(
                files, json_pack("{s:o, s:O}", "name", doc_string(pair->key), "paths", paths));
    }
}

void diff_reach(struct comparison *comparison)
{
    const json_t *before = reach_of(comparison, comparison->before);
    const json_t *after = reach_of(comparison, comparison->after);
    json_t *capabilities = diff_set(comparison, "capabilities", before, after, "capabilities");
    list_gaining_files(comparison, doc_array(comparison->out, "capability_files"));
    diff_set(comparison, "uses", comparison->before, comparison->after,
             "scripts.capabilities.uses.name");
    diff_set(comparison, "commands", before, after, "commands");
    json_t *hosts = diff_set(comparison, "hosts", before, after, "hosts");
    diff_set(comparison, "env", comparison->before, comparison->after, "scripts.env.name");
    diff_flag(comparison, DIFF_CAPABILITY, "new", doc_at(capabilities, "added"));
    diff_flag(comparison, DIFF_HOST, "new", doc_at(hosts, "added"));
}

void diff_mechanisms(struct comparison *comparison)
{
    const json_t *before = comparison->before;
    const json_t *after = comparison->after;
    json_t *mechanisms = diff_set(comparison, "mechanisms", before, after, "mechanisms.name");
    json_t *changed = doc_array(mechanisms, "changed");
    struct pairs pairs = delta_pairs(&comparison->arena, doc_at(before, "mechanisms"),
                                     doc_at(after, "mechanisms"), DELTA_BY("name"));
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++)
        if (pair->before && pair->after)
            delta_value(changed, pair->key, doc_at(pair->before, "levels"),
                        doc_at(pair->after, "levels"));
    diff_set(comparison, "backends", before, after, "sandbox_api.backends");
    json_t *switches =
        diff_set(comparison, "weakening", before, after, "sandbox_api.weakening.name");
    diff_flag(comparison, DIFF_MECHANISM_REMOVED, "no longer seen", doc_at(mechanisms, "removed"));
    diff_flag(comparison, DIFF_WEAKENING, "new", doc_at(switches, "added"));
}
