/* The `scripts` section: what each script reaches for, grouped by what it is. */
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/code/module_path.h"
#include "inspect/code/code.h"
#include "inspect/mechanisms/evidence.h"
#include "inspect/scan/analyses.h"

enum { PLACES_OF_A_USE = 20, PLACES_OF_A_NAME = 5 };

/* All the sightings of one name. */
struct tally {
    struct bytes name;
    size_t count;
    json_t *details, *places;
};

struct group {
    struct map by_name;
    LIST_OF(struct tally *) tallies;
    LIST_OF(const char *) paths;
};

struct summary {
    struct scan *scan;
    struct group groups[TOPIC_COUNT];
    uint64_t files, bytes, names;
    json_t *irregular;
};

static void hear_string(void *visit, struct bytes content)
{
    evidence_script_string(visit, content);
}

static void ignore_string(void *visit, struct bytes content)
{
    (void)visit;
    (void)content;
}

/* Whether it is one is known only once package.json and the other scripts have been read. */
static bool may_be_script(const struct visit *visit)
{
    struct bytes name = bytes_after_last(bytes_str(visit->member->path), '/');
    return !visit->member->depth && !bytes_contains(name, BYTES(".")) &&
           !kind_is_native(visit->member->kind) && !bytes_starts(visit->data, BYTES("#!"));
}

/* By name, whatever the content looks like: Node.js would run it all the same. */
static void visit_member(struct visit *visit)
{
    struct member *member = visit->member;
    bool certain = script_is_javascript(bytes_str(member->path), visit->data);
    if (!certain && !may_be_script(visit))
        return;
    struct script_facts *facts = member->facts[ANALYSIS_SCRIPTS] =
        ARENA_NEW(visit->arena, struct script_facts);
    facts->tentative = !certain;
    struct string_listener listener = {certain ? hear_string : ignore_string, visit,
                                       EVIDENCE_SHORTEST};
    struct error error;
    if (!script_read(visit->arena, visit->data, &listener, &facts->script, &error))
        facts->problem = arena_string(visit->arena, bytes_str(error.message));
}

/* The search for tentative scripts that something names. */
struct naming {
    struct scan *scan;
    struct arena scratch;
    struct map names; /* of the tentative files, without their folders */
    LIST_OF(const struct member *) scripts;
};

static void confirm(struct naming *naming, struct bytes folder, struct bytes name)
{
    struct bytes path;
    if (!map_get(&naming->names, bytes_after_last(name, '/')) ||
        !module_path_join(&naming->scratch, folder, name, &path))
        return;
    const struct member *member = scan_member(naming->scan, path);
    struct script_facts *facts = member ? scan_facts(naming->scan, member, ANALYSIS_SCRIPTS) : NULL;
    if (facts && facts->tentative) {
        facts->tentative = false;
        *LIST_PUSH(&naming->scratch, &naming->scripts) = member;
    }
}

/* `field` is a path, or has paths in it at any depth, as `exports` does. */
static void confirm_field(struct naming *naming, json_t *field)
{
    if (json_is_string(field))
        confirm(naming, BYTES(""), doc_bytes(field));
    for (size_t i = 0; i < json_array_size(field); i++)
        confirm_field(naming, json_array_get(field, i));
    for (void *at = json_object_iter(field); at; at = json_object_iter_next(field, at))
        confirm_field(naming, json_object_iter_value(at));
}

static void confirm_named(struct scan *scan)
{
    static const char *const fields[] = {"main", "bin", "exports", "imports"};
    struct naming naming = {scan};
    for (size_t i = 0; i < scan->noted[ANALYSIS_SCRIPTS].count; i++) {
        const struct member *member = scan->noted[ANALYSIS_SCRIPTS].items[i];
        const struct script_facts *facts = scan_facts(scan, member, ANALYSIS_SCRIPTS);
        if (facts && facts->tentative)
            map_add(&naming.scratch, &naming.names, bytes_after_last(bytes_str(member->path), '/'));
        else if (facts)
            *LIST_PUSH(&naming.scratch, &naming.scripts) = member;
    }
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        confirm_field(&naming, json_object_get(scan->manifest, fields[i]));
    for (size_t i = 0; naming.names.count && i < naming.scripts.count; i++) {
        const struct member *member = naming.scripts.items[i];
        const struct script_facts *facts = scan_facts(scan, member, ANALYSIS_SCRIPTS);
        struct bytes folder = bytes_before_last(bytes_str(member->path), '/');
        for (struct bytes rest = facts->script.loads, name; bytes_split(&rest, 0, &name);)
            confirm(&naming, folder, name);
    }
    arena_free(&naming.scratch);
}

static struct tally *tally_of(struct summary *summary, struct group *group, struct bytes name)
{
    struct arena *arena = &summary->scan->arena;
    void **slot = map_slot(arena, &group->by_name, name);
    if (!*slot) {
        struct tally *tally = *slot = ARENA_NEW(arena, struct tally);
        *tally = (struct tally){name, .places = json_array()};
        *LIST_PUSH(arena, &group->tallies) = tally;
        summary->names++;
    }
    return *slot;
}

static void add_sighting(struct summary *summary, const struct sighting *sighting, const char *path)
{
    struct group *group = &summary->groups[sighting->topic];
    if (!group->paths.count || group->paths.items[group->paths.count - 1] != path)
        *LIST_PUSH(&summary->scan->arena, &group->paths) = path;
    struct tally *tally = tally_of(summary, group, sighting->name);
    tally->count += sighting->count;
    if (sighting->detail.size) {
        tally->details = tally->details ? tally->details : json_array();
        json_array_append_new(tally->details, doc_string(sighting->detail));
        summary->names++;
    }
    size_t most = sighting->topic < CAPABILITY_COUNT ? PLACES_OF_A_USE : PLACES_OF_A_NAME;
    if (json_array_size(tally->places) >= most && !summary->scan->request->options->verbose)
        return;
    json_t *place = json_object();
    doc_set_text(place, "path", path);
    doc_set_integer(place, "line", sighting->line);
    if (sighting->detail.size)
        json_object_set_new(place, "detail", doc_string(sighting->detail));
    json_array_append_new(tally->places, place);
}

/* `require("./server.node")` may well mean server.node.js. */
static bool names_script(struct scan *scan, const struct member *member,
                         const struct sighting *sighting)
{
    struct bytes path;
    return sighting->topic == TOPIC_NATIVE_ADDON && module_path_is_relative(sighting->detail) &&
           module_path_join(&scan->arena, bytes_before_last(bytes_str(member->path), '/'),
                            sighting->detail, &path) &&
           !scan_member(scan, path) &&
           scan_member(scan, bytes_str(arena_printf(&scan->arena, "%.*s.js", BYTES_ARG(path))));
}

static void add_script(struct summary *summary, const struct member *member,
                       const struct script_facts *facts)
{
    const struct script *script = &facts->script;
    if (facts->problem)
        report_finding(summary->scan->report, &code_rules[CODE_SCRIPT_UNREAD], member->path, "%s",
                       facts->problem);
    summary->files++;
    summary->bytes += member->size;
    if (script->irregular)
        json_array_append_new(summary->irregular, doc_string(bytes_str(member->path)));
    for (size_t i = 0; i < script->sightings.count && summary->names <= limit_of(LIMIT_SIGHTINGS);
         i++)
        if (!names_script(summary->scan, member, &script->sightings.items[i]))
            add_sighting(summary, &script->sightings.items[i], member->path);
}

static int compare_tallies(const void *a, const void *b)
{
    return bytes_compare((*(struct tally *const *)a)->name, (*(struct tally *const *)b)->name);
}

static json_t *describe_tallies(struct group *group)
{
    json_t *items = json_array();
    LIST_SORT(&group->tallies, compare_tallies);
    for (size_t i = 0; i < group->tallies.count; i++) {
        const struct tally *tally = group->tallies.items[i];
        if (tally->details)
            doc_sort_unique(tally->details);
        json_array_append_new(items, json_pack("{sosIso*so}", "name", doc_string(tally->name),
                                               "count", (json_int_t)tally->count, "details",
                                               tally->details, "places", tally->places));
    }
    return items;
}

static json_t *describe_capability(enum topic topic, struct group *group)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < group->paths.count; i++)
        json_array_append_new(paths, doc_string(bytes_str(group->paths.items[i])));
    return json_pack("{sssoso}", "name", topic_name(topic), "paths", paths, "uses",
                     describe_tallies(group));
}

static void describe(struct summary *summary, json_t *scripts)
{
    doc_set_integer(scripts, "files", summary->files);
    doc_set_integer(scripts, "bytes", summary->bytes);
    json_t *capabilities = doc_array(scripts, "capabilities");
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        struct group *group = &summary->groups[topic];
        if (topic >= CAPABILITY_COUNT)
            json_object_set_new(scripts, topic_name(topic), describe_tallies(group));
        else if (group->tallies.count)
            json_array_append_new(capabilities, describe_capability(topic, group));
    }
    size_t irregular = json_array_size(summary->irregular);
    if (!irregular)
        return;
    json_object_set(scripts, "irregular", summary->irregular);
    report_not_checked(summary->scan->report,
                       "Parts of %zu script%s, such as %s, may have been misread: a string "
                       "has no end, as happens with JSX.",
                       irregular, irregular == 1 ? "" : "s",
                       json_string_value(json_array_get(summary->irregular, 0)));
}

static void finish(struct scan *scan)
{
    struct summary summary = {scan, .irregular = doc_adopt(&scan->arena, json_array())};
    const struct rule *unread = &code_rules[CODE_SCRIPT_UNREAD];
    json_t *install = doc_adopt(&scan->arena, install_describe(scan));
    confirm_named(scan);
    for (size_t i = 0; i < scan->noted[ANALYSIS_SCRIPTS].count; i++) {
        const struct member *member = scan->noted[ANALYSIS_SCRIPTS].items[i];
        const struct script_facts *facts = scan_facts(scan, member, ANALYSIS_SCRIPTS);
        if (facts && !facts->tentative)
            add_script(&summary, member, facts);
        else if (!member->visited && script_is_javascript(bytes_str(member->path), BYTES("")))
            report_finding(
                scan->report, unread, member->path,
                "is too large, or is a hard link to a file that is not named as a script");
    }
    struct error error;
    if (!limit_allows(LIMIT_SIGHTINGS, summary.names, &error))
        report_finding(scan->report, unread, NULL, "%s", error.message);

    if (summary.files || json_array_size(install)) {
        json_t *scripts = doc_object(scan->report, "scripts");
        describe(&summary, scripts);
        json_object_set(scripts, "install", install);
    }
}

static bool ignores_text(const struct visit *head)
{
    return !script_is_javascript(bytes_str(head->member->path), head->data) && !may_be_script(head);
}

const struct analysis_steps scripts_analysis = {NULL, visit_member, finish, ignores_text};
