/* Which exports a module has, and a sketch of each. */
#include "formats/base/text.h"
#include "inspect/code/sketch.h"

/* A repeated member takes a few bytes to ask for and far more to report, so it counts more. */
enum { REPEAT_COST = 4 };

struct description *describe_state(struct program *program, struct symbol *symbol)
{
    if (!symbol->description)
        symbol->description = ARENA_NEW(program->resolver->arena, struct description);
    return symbol->description;
}

struct inside *describe_read(struct program *program, struct symbol *symbol)
{
    struct arena *arena = program->resolver->arena;
    struct description *description = describe_state(program, symbol);
    if (description->inside)
        return description->inside;
    struct inside *inside = description->inside = ARENA_NEW(arena, struct inside);
    for (size_t i = 0; i < symbol->declarations.count; i++) {
        const struct declaration *declaration = symbol->declarations.items[i];
        struct error error;
        struct anatomy *anatomy = LIST_PUSH(arena, &inside->anatomies);
        if (!anatomy_read(arena, declaration, anatomy, &error))
            program_complain(program, declaration->scope->outline->path, &error);
        hidden_find(program, inside, declaration, anatomy);
    }
    return inside;
}

static void mark_exports(struct program *program, struct symbol *module)
{
    const struct map *exports = &program_exports(program, module)->by_name;
    for (size_t i = 0; i < exports->count && program_spend(program, 1); i++)
        describe_state(program, program_resolve(program, exports->entries[i].value))->listed = true;
}

void describe_mark_listed(struct program *program, struct symbol *module)
{
    mark_exports(program, module);
    struct symbol *assigned = program_assigned(program, module);
    if (assigned)
        mark_exports(program, assigned);
}

static struct portrait *portray(struct studio *studio, struct named_symbol export,
                                bool with_namespace)
{
    struct program *program = studio->program;
    struct arena *arena = studio_arena(studio);
    struct sketch sketch = {.symbol = export.symbol,
                            .sources = hidden_lenders(program, arena, export.symbol)};
    for (size_t i = 0; i < sketch.sources.count; i++)
        if (i == 0 || sketch.sources.items[i]->description->lent++ < MOST_LOANS)
            members_add_fields(program, arena, &sketch, sketch.sources.items[i]);
    if (with_namespace && export.symbol->space)
        members_add_namespace(program, arena, &sketch);
    members_add_values(program, arena, &sketch);
    return studio_submit(studio, &sketch, export.name);
}

static void add_export(struct studio *studio, struct offer *offer, struct named_symbol export)
{
    struct program *program = studio->program;
    struct bytes comment =
        export.symbol->is_alias ? export.symbol->declarations.items[0]->doc : BYTES("");
    export.symbol = program_resolve(program, export.symbol);
    struct description *description = describe_state(program, export.symbol);
    if (!program_spend(program, description->portrait ? description->portrait->weight : 0) ||
        !program_spend_on(program, export.name) || !program_spend_on(program, comment))
        return;
    if (!description->portrait) {
        uint64_t before = program->names;
        description->portrait = portray(studio, export, true);
        description->portrait->weight = REPEAT_COST * (program->names - before);
    }
    *LIST_PUSH(program->resolver->arena, &offer->exports) =
        (struct export){export.name, comment, description->portrait};
}

static void add_exports(struct studio *studio, struct offer *offer, struct symbol *module,
                        const struct symbol *except)
{
    struct program *program = studio->program;
    const struct symbol_table *table = program_exports(program, module);
    for (size_t i = 0; i < table->by_name.count && program_spend(program, 0); i++) {
        struct named_symbol export = program_symbol_at(&table->by_name, i);
        if (!bytes_is(export.name, OUTLINE_ASSIGNED) &&
            !(except && map_get(program_own(except), export.name)))
            add_export(studio, offer, export);
    }
    for (size_t i = 0;
         i < table->unresolved.count && program_spend_on(program, table->unresolved.items[i]); i++)
        *LIST_PUSH(program->resolver->arena, &offer->unresolved) = table->unresolved.items[i];
}

/* The static members of what `export =` names. */
struct statics {
    struct studio *studio;
    struct offer *offer;
    const struct symbol *owner;
    struct arena scratch;
    struct map seen;
};

static void add_static(struct statics *statics, const struct field *field, const char *path)
{
    struct program *program = statics->studio->program;
    if (!program_spend_on(program, field->text) ||
        map_get(program_own(statics->owner), field->name) ||
        !map_add(&statics->scratch, &statics->seen, field->name))
        return;
    struct sketch sketch = {0};
    *LIST_PUSH(studio_arena(statics->studio), &sketch.fields) =
        (struct sketched_field){field, field->name, path};
    *LIST_PUSH(program->resolver->arena, &statics->offer->exports) = (struct export){
        field->name, .portrait = studio_submit(statics->studio, &sketch, field->name)};
}

static void add_statics(struct studio *studio, struct offer *offer, struct symbol *symbol)
{
    struct program *program = studio->program;
    const struct inside *inside = describe_read(program, symbol);
    struct statics statics = {studio, offer, symbol};
    for (size_t i = 0; i < symbol->declarations.count && program_spend(program, 1); i++) {
        const struct declaration *declaration = symbol->declarations.items[i];
        const char *path = declaration->scope->outline->path;
        const struct anatomy *anatomy = &inside->anatomies.items[i];
        if (declaration->kind == DECLARED_CLASS) {
            struct field *prototype = ARENA_NEW(program->resolver->arena, struct field);
            *prototype = (struct field){BYTES("prototype"), "property", BYTES("prototype"),
                                        .line = declaration->line};
            add_static(&statics, prototype, path);
        }
        for (size_t j = 0; j < anatomy->fields.count && program_spend(program, 1); j++) {
            const struct field *field = &anatomy->fields.items[j];
            if ((field->is_static || declaration->kind == DECLARED_ENUM) &&
                !bytes_starts(field->name, BYTES("[")))
                add_static(&statics, field, path);
        }
    }
    arena_free(&statics.scratch);
}

/* `export = x` offers x itself, and as names whatever x holds. */
static void add_assigned(struct studio *studio, struct offer *offer, struct symbol *module,
                         struct symbol *assigned)
{
    struct program *program = studio->program;
    struct symbol *inner = program_assigned(program, assigned);
    assigned = inner ? inner : assigned;
    add_exports(studio, offer, assigned, module);
    add_statics(studio, offer, assigned);
    if (!assigned->declarations.count)
        return;
    const struct declaration *first = assigned->declarations.items[0];
    if (assigned->is_alias && first->module.size)
        *LIST_PUSH(program->resolver->arena, &offer->unresolved) = first->module;
    /* The members of its namespace are left out: they are the exports. */
    if (program_spend(program, 1))
        offer->assigned = (struct export){
            first->name,
            .portrait = portray(studio, (struct named_symbol){first->name, assigned}, false)};
}

static struct bytes as_shown(struct program *program, struct bytes name)
{
    return text_is_valid(name) ? name
                               : doc_bytes(doc_adopt(program->resolver->arena, doc_string(name)));
}

static int compare_names(const void *a, const void *b)
{
    return bytes_compare(((const struct export *)a)->name, ((const struct export *)b)->name);
}

struct offer describe_module(struct studio *studio, struct symbol *module)
{
    struct offer offer = {0};
    struct symbol *assigned = program_assigned(studio->program, module);
    add_exports(studio, &offer, module, NULL);
    if (assigned && assigned != module)
        add_assigned(studio, &offer, module, assigned);
    for (size_t i = 0; i < offer.exports.count; i++)
        offer.exports.items[i].name = as_shown(studio->program, offer.exports.items[i].name);
    LIST_SORT(&offer.exports, compare_names);
    return offer;
}
