/* Who vouches for each binary, and what the binaries hold that no SBOM admits to. */
#include "formats/base/doc.h"
#include "formats/sbom/purl.h"
#include "inspect/verify/lists.h"
#include "inspect/verify/rules.h"

static const char *const way_names[] = {"signature", "sbom", "checksum", NULL};

static unsigned vouch_for(const struct lists *lists, json_t *native)
{
    const struct member *member = scan_member(lists->scan, doc_bytes(doc_at(native, "path")));
    const struct list_facts *facts = member ? member->facts[ANALYSIS_LISTS] : NULL;
    json_t *vouched_by = doc_array(native, "vouched_by");
    for (enum voucher voucher = 0; facts && !facts->contradicted && voucher < VOUCHERS; voucher++)
        if (facts->vouchers & 1U << voucher)
            json_array_append_new(vouched_by, json_string(lists_voucher_name(voucher)));
    unsigned ways = 0;
    for (unsigned way = 0; way_names[way]; way++)
        ways |= (unsigned)doc_has_text(vouched_by, way_names[way]) << way;
    return ways;
}

static void count_binary(json_t *vouching, json_t *path, unsigned ways)
{
    doc_set_integer(vouching, "binaries", (uint64_t)doc_integer(vouching, "binaries") + 1);
    for (unsigned way = 0; way_names[way]; way++)
        doc_set_integer(vouching, way_names[way],
                        (uint64_t)doc_integer(vouching, way_names[way]) + (ways >> way & 1));
    json_t *unvouched = doc_array(vouching, "unvouched");
    if (!ways)
        json_array_append(unvouched, path);
}

/* A file is vouched for in some way only if each of its slices is. */
static void vouch_for_all(const struct lists *lists, const json_t *natives, json_t *vouching)
{
    unsigned ways = ~0U;
    for (size_t i = 0; i < json_array_size(natives); i++) {
        json_t *path = doc_at(json_array_get(natives, i), "path");
        ways &= vouch_for(lists, json_array_get(natives, i));
        if (!json_equal(path, doc_at(json_array_get(natives, i + 1), "path"))) {
            count_binary(vouching, path, ways);
            ways = ~0U;
        }
    }
    json_t *unvouched = doc_at(vouching, "unvouched");
    size_t binaries = (size_t)doc_integer(vouching, "binaries");
    if (json_array_size(unvouched) < binaries &&
        (doc_integer(vouching, "sbom") || doc_integer(vouching, "checksum")))
        lists_finding(lists->scan->report, LIST_UNVOUCHED, unvouched,
                      "is unsigned, and matches no bundled list");
}

struct seen_component {
    const json_t *json;
    bool listed;
};

struct seen {
    struct arena *arena;
    struct map by_key;
    LIST_OF(struct seen_component *) all;
    struct buffer key;
};

/* Go writes "v1.2.3" and "go1.22.1" where an SBOM may not. Valid until the next call. */
static struct bytes key_of(struct seen *seen, struct bytes name, struct bytes version)
{
    if (!bytes_consume(&version, BYTES("v")))
        bytes_consume(&version, BYTES("go"));
    seen->key.size = 0;
    buffer_add(&seen->key, name);
    buffer_add_byte(&seen->key, 0);
    buffer_add(&seen->key, version);
    return buffer_bytes(&seen->key);
}

static void see(struct seen *seen, const json_t *json)
{
    struct bytes key =
        key_of(seen, doc_bytes(doc_at(json, "name")), doc_bytes(doc_at(json, "version")));
    if (map_get(&seen->by_key, key))
        return;
    struct seen_component *component = ARENA_NEW(seen->arena, struct seen_component);
    component->json = json;
    *map_slot(seen->arena, &seen->by_key, arena_copy(seen->arena, key)) = component;
    *LIST_PUSH(seen->arena, &seen->all) = component;
}

static void tick_off(struct seen *seen, struct bytes type, struct bytes name, struct bytes version)
{
    struct seen_component *component = map_get(&seen->by_key, key_of(seen, name, version));
    if (component && (!type.size || bytes_is(type, "generic") ||
                      bytes_equal(type, doc_bytes(doc_at(component->json, "ecosystem")))))
        component->listed = true;
}

/* False if no SBOM lists any component. */
static bool tick_off_all(const struct lists *lists, struct seen *seen)
{
    bool any = false;
    for (size_t i = 0; i < lists->all.count; i++) {
        const struct bundled_list *list = lists->all.items[i];
        for (size_t k = 0; !list->secondhand && k < list->listing.components.count; k++) {
            const struct listed_component *component = &list->listing.components.items[k];
            struct purl purl = purl_parse(seen->arena, component->purl);
            tick_off(seen, purl.type, component->name, component->version);
            tick_off(seen, purl.type, purl.name, purl.version);
            any = true;
        }
    }
    return any;
}

static int compare_components(const json_t *a, const json_t *b)
{
    return bytes_compare(doc_bytes(doc_at(a, "name")), doc_bytes(doc_at(b, "name")));
}

static void report_omitted(json_t *report, const struct seen *seen, json_t *vouching)
{
    doc_set_integer(vouching, "components", seen->all.count);
    json_t *omitted = doc_array(vouching, "components_omitted");
    for (size_t i = 0; i < seen->all.count; i++)
        if (!seen->all.items[i]->listed)
            json_array_append_new(omitted, json_deep_copy(seen->all.items[i]->json));
    doc_sort(omitted, compare_components);
    const json_t *first = json_array_get(omitted, 0);
    if (first)
        report_finding(
            report, &verify_rules[LIST_OMITS_COMPONENTS], NULL,
            "%zu of the %zu components seen in binaries are in no SBOM, such as %.*s %.*s",
            json_array_size(omitted), seen->all.count, BYTES_ARG(doc_bytes(doc_at(first, "name"))),
            BYTES_ARG(doc_bytes(doc_at(first, "version"))));
}

static void compare_with_sboms(const struct lists *lists, const json_t *natives, json_t *vouching)
{
    struct seen seen = {.arena = &lists->scan->arena};
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *components = doc_at(json_array_get(natives, i), "components");
        for (size_t k = 0; k < json_array_size(components); k++)
            see(&seen, json_array_get(components, k));
    }
    if (seen.all.count && tick_off_all(lists, &seen))
        report_omitted(lists->scan->report, &seen, vouching);
    buffer_free(&seen.key);
}

void lists_vouch(struct lists *lists)
{
    const json_t *natives = doc_at(lists->scan->report, "natives");
    if (!json_array_size(natives))
        return;
    json_t *vouching = doc_object(lists->scan->report, "vouching");
    vouch_for_all(lists, natives, vouching);
    if (lists->all.count)
        compare_with_sboms(lists, natives, vouching);
}
