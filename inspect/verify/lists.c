#include "inspect/verify/lists.h"

#include "formats/base/doc.h"
#include "inspect/scan/analyses.h"
#include "inspect/verify/rules.h"

struct list_facts *lists_facts(struct arena *arena, struct member *member)
{
    if (!member->facts[ANALYSIS_LISTS])
        member->facts[ANALYSIS_LISTS] = ARENA_NEW(arena, struct list_facts);
    return member->facts[ANALYSIS_LISTS];
}

const char *lists_voucher_name(enum voucher voucher)
{
    return voucher == VOUCHER_SBOM ? "sbom" : "checksum";
}

void lists_finding(json_t *report, int rule, json_t *paths, const char *what)
{
    size_t count = json_array_size(paths);
    if (!count)
        return;
    const char *first = json_string_value(json_array_get(paths, 0));
    const char *second = json_string_value(json_array_get(paths, 1));
    const struct rule *row = &verify_rules[rule];
    json_t *finding =
        count == 1 ? report_finding(report, row, first, "%s", what)
        : count == 2
            ? report_finding(report, row, first, "%s; likewise %s", what, second)
            : report_finding(report, row, first, "%s; likewise %zu other files", what, count - 1);
    json_object_set(finding, "paths", paths);
}

static void find_lists(struct lists *lists)
{
    struct scan *scan = lists->scan;
    for (size_t i = 0; i < scan->noted[ANALYSIS_LISTS].count; i++) {
        const struct list_facts *facts =
            scan->noted[ANALYSIS_LISTS].items[i]->facts[ANALYSIS_LISTS];
        if (facts && facts->list)
            *LIST_PUSH(&scan->arena, &lists->all) = facts->list;
    }
}

static void index_members(struct lists *lists)
{
    struct scan *scan = lists->scan;
    for (size_t i = scan->members.count; i--;) {
        struct member *member = scan->members.items[i];
        if (kind_is_native(member->kind))
            *map_slot(&scan->arena, &lists->natives, digest_bytes(&member->sha256)) = member;
    }
    for (size_t i = 0; i < scan->links.count; i++)
        *map_slot(&scan->arena, &lists->links, bytes_str(scan->links.items[i].path)) =
            &scan->links.items[i];
}

/* A RECORD's signatures are made after it, so it cannot name them. */
static void report_unlisted(const struct lists *lists)
{
    struct scan *scan = lists->scan;
    bool exhaustive = false;
    for (size_t i = 0; i < lists->all.count; i++)
        exhaustive |= lists->all.items[i]->exhaustive;
    json_t *paths = doc_adopt(&scan->arena, json_array());
    for (size_t i = 0; exhaustive && i < scan->members.count; i++) {
        const struct member *member = scan->members.items[i];
        const struct list_facts *facts = member->facts[ANALYSIS_LISTS];
        struct bytes path = bytes_str(member->path);
        bool exempt = bytes_ends(path, BYTES(".dist-info/RECORD")) ||
                      bytes_ends(path, BYTES(".dist-info/RECORD.jws")) ||
                      bytes_ends(path, BYTES(".dist-info/RECORD.p7s"));
        if (!member->depth && !exempt && !(facts && facts->recorded))
            json_array_append_new(paths, doc_string(path));
    }
    lists_finding(scan->report, LIST_UNLISTED, paths, "is not in the wheel's RECORD");
}

static void report_remarks(struct scan *scan)
{
    json_t *secondhand = doc_adopt(&scan->arena, json_array());
    json_t *partial = doc_adopt(&scan->arena, json_array());
    size_t i;
    json_t *item;
    json_array_foreach (doc_at(scan->report, "lists"), i, item) {
        if (json_is_true(doc_at(item, "secondhand"))) {
            if (json_array_size(doc_at(item, "mismatched")))
                json_array_append(secondhand, doc_at(item, "path"));
        } else if (doc_integer(item, "absent")) {
            json_array_append(partial, doc_at(item, "path"));
        }
    }
    lists_finding(scan->report, LIST_SECONDHAND, secondhand, "differs from files that it lists");
    lists_finding(scan->report, LIST_ABSENT, partial, "lists files that are not shipped");
}

static void finish(struct scan *scan)
{
    struct lists lists = {.scan = scan};
    doc_array(scan->report, "lists");
    find_lists(&lists);
    if (lists.all.count) {
        index_members(&lists);
        lists_rehash(&lists);
        for (size_t i = 0; i < lists.all.count; i++)
            lists_compare(&lists, lists.all.items[i]);
        report_unlisted(&lists);
        report_remarks(scan);
    }
    lists_vouch(&lists);
    buffer_free(&lists.path);
}

const struct analysis_steps lists_analysis = {NULL, lists_visit, finish, lists_ignores_text};
