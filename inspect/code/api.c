/*
 * The `api` section. Which declaration files matter is known only from package.json, which may come
 * last, so the visit keeps them all and the finish parses those that an entry point reaches.
 */
#include "formats/base/text.h"
#include "formats/code/module_path.h"
#include "formats/code/signature.h"
#include "inspect/code/code.h"
#include "inspect/code/describe.h"
#include "inspect/code/link.h"
#include "inspect/scan/analyses.h"

/* An entry of the report that waits for its exports to be written. */
struct pending {
    json_t *entry;
    struct offer offer;
};

struct survey {
    struct linker linker;
    struct studio *studio;
    struct map renamed; /* ambient modules that stand for an entry point */
    LIST_OF(struct pending) pending;
};

static struct kept_text *keep(struct visit *visit)
{
    struct bytes text = visit->data;
    if (!module_path_is_typescript(bytes_str(visit->member->path)))
        return kept_text_new(visit->arena, text);
    struct arena scratch = {0};
    struct buffer condensed = {0};
    bool is_utf16 = bytes_starts(text, BYTES("\xff\xfe")) || bytes_starts(text, BYTES("\xfe\xff"));
    buffer_reserve(&condensed, text.size + 1);
    signature_condense(&condensed, is_utf16 ? text_decode(&scratch, text) : text);
    struct kept_text *kept = kept_text_new(visit->arena, buffer_bytes(&condensed));
    buffer_free(&condensed);
    arena_free(&scratch);
    return kept;
}

static bool ignores(const struct visit *visit)
{
    return !headers_is_header(visit->member->path) &&
           (visit->member->depth || !link_wants(bytes_str(visit->member->path)));
}

static void visit_member(struct visit *visit)
{
    if (ignores(visit))
        return;
    struct api_facts *facts = ARENA_NEW(visit->arena, struct api_facts);
    visit->member->facts[ANALYSIS_API] = facts;
    if (headers_is_header(visit->member->path))
        headers_visit(visit, facts);
    else
        facts->text = keep(visit);
}

/* A file that is no module may declare one under the package's own name. */
static struct symbol *module_of(struct survey *survey, struct bytes subpath, const char *path)
{
    struct program *program = &survey->linker.program;
    struct symbol *module = path ? program_module(program, path) : NULL;
    if (module || !path)
        return module;
    struct arena *arena = program->resolver->arena;
    struct bytes package = doc_bytes(json_object_get(program->resolver->manifest, "name"));
    struct bytes name = bytes_str(
        arena_printf(arena, "%.*s%.*s", BYTES_ARG(package), BYTES_ARG(bytes_from(subpath, 1))));
    map_add(arena, &survey->renamed, name);
    return map_get(&program->ambient, name);
}

static void mark_listed(struct survey *survey, entry_points points)
{
    struct program *program = &survey->linker.program;
    for (size_t i = 0; i < 2 * points.count; i++) {
        const struct entry_point *point = &points.items[i / 2];
        struct symbol *module =
            module_of(survey, point->subpath, i % 2 ? point->require_path : point->path);
        if (module)
            describe_mark_listed(program, module);
    }
    for (size_t i = 0; i < program->ambient.count; i++)
        describe_mark_listed(program, program->ambient.entries[i].value);
}

static struct offer offer_of(struct survey *survey, struct symbol *module)
{
    return module ? describe_module(survey->studio, module) : (struct offer){0};
}

/* Sets all the keys now, so that they keep their order. */
static void set_offer(struct survey *survey, json_t *entry, const char *path, struct offer offer)
{
    json_object_set_new_nocheck(entry, "path", doc_string(bytes_str(path)));
    json_object_set_new_nocheck(entry, "exports", json_array());
    for (size_t i = 0; i < offer.unresolved.count; i++)
        json_array_append_new(doc_array(entry, "unresolved"),
                              doc_string(offer.unresolved.items[i]));
    if (offer.unresolved.count)
        doc_sort_unique(json_object_get(entry, "unresolved"));
    if (offer.assigned.portrait)
        json_object_set_new(entry, "assigned", json_null());
    *LIST_PUSH(survey->linker.resolver.arena, &survey->pending) = (struct pending){entry, offer};
}

static void fill_in(const struct pending *pending)
{
    json_t *exports = json_object_get(pending->entry, "exports");
    for (size_t i = 0; exports && i < pending->offer.exports.count; i++)
        json_array_append_new(exports, portrait_item(&pending->offer.exports.items[i]));
    if (pending->offer.assigned.portrait)
        json_object_set_new(pending->entry, "assigned", portrait_item(&pending->offer.assigned));
}

static bool have_same_names(const struct offer *a, const struct offer *b)
{
    bool same = a->exports.count == b->exports.count;
    for (size_t i = 0; same && i < a->exports.count; i++)
        same = bytes_equal(a->exports.items[i].name, b->exports.items[i].name);
    return same;
}

static json_t *new_entry(json_t *api, struct bytes name)
{
    json_t *entry = json_object();
    json_object_set_new_nocheck(entry, "entry", doc_string(name));
    json_array_append_new(api, entry);
    return entry;
}

static void add_entry(struct survey *survey, json_t *api, const struct entry_point *point)
{
    json_t *entry = new_entry(api, point->subpath);
    struct offer imported = offer_of(survey, module_of(survey, point->subpath, point->path));
    set_offer(survey, entry, point->path, imported);
    if (!point->require_path)
        return;
    struct offer required =
        offer_of(survey, module_of(survey, point->subpath, point->require_path));
    set_offer(survey, doc_object(entry, "require"), point->require_path, required);
    if (have_same_names(&imported, &required))
        json_object_del(doc_object(entry, "require"), "exports");
}

static void add_ambient(struct survey *survey, json_t *api, struct named_symbol module)
{
    json_t *entry = new_entry(api, module.name);
    json_object_set_new(entry, "ambient", json_true());
    set_offer(survey, entry, module.symbol->space->bodies.items[0]->outline->path,
              offer_of(survey, module.symbol));
}

static int compare_entries(const json_t *a, const json_t *b)
{
    return bytes_compare(doc_bytes(json_object_get(a, "entry")),
                         doc_bytes(json_object_get(b, "entry")));
}

static void add_ambients(struct survey *survey, json_t *api)
{
    struct program *program = &survey->linker.program;
    json_t *ambients = json_array();
    for (size_t i = 0; i < program->ambient.count; i++) {
        struct named_symbol module = program_symbol_at(&program->ambient, i);
        if (!map_get(&survey->renamed, module.name))
            add_ambient(survey, ambients, module);
    }
    doc_sort(ambients, compare_entries);
    if (program_own(&program->global)->count)
        add_ambient(survey, ambients, (struct named_symbol){BYTES("(global)"), &program->global});
    json_array_extend(api, ambients);
    json_decref(ambients);
}

static void report_problems(struct linker *linker)
{
    struct error error;
    if (!resolver_is_whole(&linker->resolver, &error))
        program_complain(&linker->program, "package.json", &error);
    for (size_t i = 0; i < linker->program.problems.count; i++) {
        const struct program_problem *problem = &linker->program.problems.items[i];
        report_finding(linker->scan->report, &code_rules[CODE_DECLARATIONS_UNREAD], problem->path,
                       "%s", problem->message);
    }
}

static void add_declarations(struct scan *scan, json_t *api)
{
    struct arena arena = {0};
    struct survey survey = {0};
    link_begin(&survey.linker, scan, &arena);
    entry_points points = resolver_entries(&survey.linker.resolver);
    link_entries(&survey.linker, points);
    mark_listed(&survey, points);

    survey.studio = studio_new(&survey.linker.program, scan->pool);
    for (size_t i = 0; i < points.count; i++) {
        if (points.items[i].path)
            add_entry(&survey, api, &points.items[i]);
        else
            json_array_append_new(doc_array(scan->report, "untyped_entries"),
                                  doc_string(points.items[i].subpath));
    }
    add_ambients(&survey, api);
    studio_finish(survey.studio);
    for (size_t i = 0; i < survey.pending.count; i++)
        fill_in(&survey.pending.items[i]);

    report_problems(&survey.linker);
    resolver_free(&survey.linker.resolver);
    arena_free(&arena);
}

static void finish(struct scan *scan)
{
    json_t *api = doc_array(scan->report, "api");
    if (scan->manifest)
        add_declarations(scan, api);
    headers_finish(scan);
}

const struct analysis_steps api_analysis = {NULL, visit_member, finish, ignores};
