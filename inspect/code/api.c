/*
 * The `api` section. Which declaration files matter is known only from package.json, which may come
 * last, so the visit keeps them all and the finish parses those that an entry point reaches.
 */
#include "formats/base/text.h"
#include "formats/code/module_path.h"
#include "formats/code/signature.h"
#include "inspect/code/code.h"
#include "inspect/code/describe.h"
#include "inspect/scan/analyses.h"

struct survey {
    struct scan *scan;
    struct resolver resolver;
    struct program program;
    struct map kept;    /* from path to member: most look-ups miss, and this is quick to say so */
    struct map renamed; /* ambient modules that stand for an entry point */
};

static bool is_kept(struct bytes path)
{
    return module_path_is_typescript(path) || bytes_ends(path, BYTES("/package.json"));
}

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

static void visit_member(struct visit *visit)
{
    bool is_header = headers_is_header(visit->member->path);
    if (!is_header && (visit->member->depth || !is_kept(bytes_str(visit->member->path))))
        return;
    struct api_facts *facts = ARENA_NEW(visit->arena, struct api_facts);
    visit->member->facts[ANALYSIS_API] = facts;
    if (is_header)
        headers_visit(visit, facts);
    else
        facts->text = keep(visit);
}

static const char *find_file(void *context, struct bytes path)
{
    const struct survey *survey = context;
    const struct member *member =
        is_kept(path) ? map_get(&survey->kept, path) : scan_member(survey->scan, path);
    return member && member->depth == 0 ? member->path : NULL;
}

static struct bytes read_file(void *context, const char *path)
{
    struct survey *survey = context;
    struct arena *arena = survey->resolver.arena;
    const struct member *member = map_get(&survey->kept, bytes_str(path));
    const struct api_facts *facts = scan_facts(survey->scan, member, ANALYSIS_API);
    if (!facts || !facts->text) {
        program_complain(&survey->program, path,
                         &(struct error){"was not read: it is too large, or a link"});
        return BYTES("");
    }
    return kept_text_read(arena, facts->text);
}

/* A file that is no module may declare one under the package's own name. */
static struct symbol *module_of(struct survey *survey, struct bytes subpath, const char *path)
{
    struct symbol *module = program_module(&survey->program, path);
    if (module)
        return module;
    struct arena *arena = survey->resolver.arena;
    struct bytes package = doc_bytes(json_object_get(survey->resolver.manifest, "name"));
    struct bytes name = bytes_str(
        arena_printf(arena, "%.*s%.*s", BYTES_ARG(package), BYTES_ARG(bytes_from(subpath, 1))));
    map_add(arena, &survey->renamed, name);
    return map_get(&survey->program.ambient.by_name, name);
}

static void mark_exports(struct program *program, struct symbol *module)
{
    const struct symbol_table *table = program_exports(program, module);
    for (size_t i = 0; i < table->list.count && program_spend(program, 1); i++)
        describe_mark_listed(program, table->list.items[i].symbol);
}

static void mark_module(struct program *program, struct symbol *module)
{
    if (!module)
        return;
    mark_exports(program, module);
    struct symbol *assigned = program_assigned(program, module);
    if (assigned)
        mark_exports(program, assigned);
}

static void add_exports(struct program *program, json_t *entry, struct symbol *module,
                        const struct symbol *except)
{
    const struct symbol_table *table = program_exports(program, module);
    json_t *exports = doc_array(entry, "exports");
    for (size_t i = 0; i < table->list.count && program_spend(program, 0); i++) {
        struct named_symbol export = table->list.items[i];
        if (!bytes_is(export.name, OUTLINE_ASSIGNED) &&
            !(except && map_get(&except->own.by_name, export.name)))
            describe_export(program, exports, export);
    }
    for (size_t i = 0;
         i < table->unresolved.count && program_spend_on(program, table->unresolved.items[i]); i++)
        json_array_append_new(doc_array(entry, "unresolved"),
                              doc_string(table->unresolved.items[i]));
}

/* `export = x` offers x itself, and as names whatever x holds. */
static void add_assigned(struct program *program, json_t *entry, struct symbol *module,
                         struct symbol *assigned)
{
    struct symbol *inner = program_assigned(program, assigned);
    assigned = inner ? inner : assigned;
    add_exports(program, entry, assigned, module);
    describe_statics(program, doc_array(entry, "exports"), assigned);
    if (!assigned->declarations.count)
        return;
    const struct declaration *first = assigned->declarations.items[0];
    if (assigned->is_alias && first->module.size)
        json_array_append_new(doc_array(entry, "unresolved"), doc_string(first->module));
    describe_assigned(program, entry, (struct named_symbol){first->name, assigned});
}

static int compare_names(const json_t *a, const json_t *b)
{
    return bytes_compare(doc_bytes(json_object_get(a, "name")),
                         doc_bytes(json_object_get(b, "name")));
}

static json_t *describe_module(struct program *program, json_t *entry, struct symbol *module,
                               const char *path)
{
    doc_set_text(entry, "path", path);
    json_t *exports = doc_array(entry, "exports");
    struct symbol *assigned = module ? program_assigned(program, module) : NULL;
    if (module)
        add_exports(program, entry, module, NULL);
    if (assigned && assigned != module)
        add_assigned(program, entry, module, assigned);
    doc_sort(exports, compare_names);
    if (json_object_get(entry, "unresolved"))
        doc_sort_unique(json_object_get(entry, "unresolved"));
    return entry;
}

static bool have_same_names(const json_t *a, const json_t *b)
{
    bool same = json_array_size(a) == json_array_size(b);
    for (size_t i = 0; same && i < json_array_size(a); i++)
        same = compare_names(json_array_get(a, i), json_array_get(b, i)) == 0;
    return same;
}

static json_t *new_entry(json_t *api, struct bytes name)
{
    json_t *entry = json_pack("{so}", "entry", doc_string(name));
    json_array_append_new(api, entry);
    return entry;
}

static void add_entry(struct survey *survey, json_t *api, const struct entry_point *point)
{
    struct program *program = &survey->program;
    json_t *entry = describe_module(program, new_entry(api, point->subpath),
                                    module_of(survey, point->subpath, point->path), point->path);
    if (!point->require_path)
        return;
    json_t *required = describe_module(program, doc_object(entry, "require"),
                                       module_of(survey, point->subpath, point->require_path),
                                       point->require_path);
    if (have_same_names(json_object_get(entry, "exports"), json_object_get(required, "exports")))
        json_object_del(required, "exports");
}

static void add_ambient(struct program *program, json_t *api, struct bytes name,
                        struct symbol *module)
{
    json_t *entry = new_entry(api, name);
    json_object_set_new(entry, "ambient", json_true());
    describe_module(program, entry, module, module->bodies.items[0]->outline->path);
}

static int compare_entries(const json_t *a, const json_t *b)
{
    return bytes_compare(doc_bytes(json_object_get(a, "entry")),
                         doc_bytes(json_object_get(b, "entry")));
}

static void add_ambients(struct survey *survey, json_t *api)
{
    struct program *program = &survey->program;
    json_t *ambients = json_array();
    for (size_t i = 0; i < program->ambient.list.count; i++) {
        struct named_symbol module = program->ambient.list.items[i];
        if (!map_get(&survey->renamed, module.name))
            add_ambient(program, ambients, module.name, module.symbol);
    }
    doc_sort(ambients, compare_entries);
    if (program->global.own.list.count)
        add_ambient(program, ambients, BYTES("(global)"), &program->global);
    json_array_extend(api, ambients);
    json_decref(ambients);
}

static void link_program(struct survey *survey, entry_points points)
{
    struct program *program = &survey->program;
    for (size_t i = 0; i < points.count; i++) {
        if (points.items[i].path)
            program_add(program, points.items[i].path);
        if (points.items[i].require_path)
            program_add(program, points.items[i].require_path);
    }
    program_link(program);
    for (size_t i = 0; i < points.count; i++) {
        const struct entry_point *point = &points.items[i];
        if (point->path)
            mark_module(program, module_of(survey, point->subpath, point->path));
        if (point->require_path)
            mark_module(program, module_of(survey, point->subpath, point->require_path));
    }
    for (size_t i = 0; i < program->ambient.list.count; i++)
        mark_module(program, program->ambient.list.items[i].symbol);
}

static void report_problems(struct survey *survey)
{
    struct error error;
    if (!resolver_is_whole(&survey->resolver, &error))
        program_complain(&survey->program, "package.json", &error);
    for (size_t i = 0; i < survey->program.problems.count; i++) {
        const struct program_problem *problem = &survey->program.problems.items[i];
        report_finding(survey->scan->report, &code_rules[CODE_DECLARATIONS_UNREAD], problem->path,
                       "%s", problem->message);
    }
}

static void add_declarations(struct survey *survey, json_t *api)
{
    struct scan *scan = survey->scan;
    struct arena arena = {0};
    survey->resolver = (struct resolver){&arena, scan->manifest, .find = find_file,
                                         .read = read_file, .context = survey};
    survey->program.resolver = &survey->resolver;
    for (size_t i = 0; i < scan->members.count; i++) {
        struct member *member = scan->members.items[i];
        if (member->depth || !is_kept(bytes_str(member->path)))
            continue;
        *LIST_PUSH(&arena, &survey->resolver.paths) = member->path;
        *map_slot(&arena, &survey->kept, bytes_str(member->path)) = member;
    }

    entry_points points = resolver_entries(&survey->resolver);
    link_program(survey, points);
    for (size_t i = 0; i < points.count; i++) {
        if (points.items[i].path)
            add_entry(survey, api, &points.items[i]);
        else
            json_array_append_new(doc_array(scan->report, "untyped_entries"),
                                  doc_string(points.items[i].subpath));
    }
    add_ambients(survey, api);
    report_problems(survey);
    resolver_free(&survey->resolver);
    arena_free(&arena);
}

static void finish(struct scan *scan)
{
    struct survey survey = {scan};
    json_t *api = doc_array(scan->report, "api");
    if (scan->manifest)
        add_declarations(&survey, api);
    headers_finish(scan);
}

const struct analysis_steps api_analysis = {.visit = visit_member, .finish = finish};
