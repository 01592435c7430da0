/* What the `members` and `values` of an export are. */
#include "inspect/code/sketch.h"

struct listing {
    struct program *program;
    struct arena *arena;
    struct sketch *sketch;
};

/* They are only found when the sketch is written, so this counts all that could be one. */
static bool spend_on_values(struct program *program, struct bytes type)
{
    size_t strings = anatomy_most_strings(type);
    return !strings || (program_spend(program, strings - 1) && program_spend_on(program, type));
}

/* `owner` is the property whose type the symbol is, if any. */
static void add_fields(const struct listing *listing, struct symbol *symbol, struct bytes owner,
                       unsigned levels)
{
    const struct inside *inside = describe_read(listing->program, symbol);
    size_t next = 0; /* in `hidden` */
    for (size_t i = 0; i < inside->anatomies.count; i++) {
        const struct anatomy *anatomy = &inside->anatomies.items[i];
        for (size_t j = 0; j < anatomy->fields.count; j++) {
            const struct field *field = &anatomy->fields.items[j];
            struct bytes name = anatomy_dotted(listing->arena, owner, field->name);
            if (!program_spend_on(listing->program, name) ||
                !spend_on_values(listing->program, field->type))
                return;
            if (!field->is_private)
                *LIST_PUSH(listing->arena, &listing->sketch->fields) = (struct sketched_field){
                    field, name, symbol->declarations.items[i]->scope->outline->path};
            for (;
                 levels && next < inside->hidden.count && inside->hidden.items[next].field == field;
                 next++) {
                struct symbol *type = inside->hidden.items[next].symbol;
                if (type != symbol && type->description->lent++ < MOST_LOANS)
                    add_fields(listing, type, name, levels - 1);
            }
        }
    }
}

void members_add_fields(struct program *program, struct arena *arena, struct sketch *sketch,
                        struct symbol *source)
{
    add_fields(&(struct listing){program, arena, sketch}, source, BYTES(""), HIDDEN_LEVELS);
}

void members_add_namespace(struct program *program, struct arena *arena, struct sketch *sketch)
{
    LIST_OF(struct named_symbol) spaces = {0};
    size_t walk = sketch->symbol->description->visit = ++program->walks;
    *LIST_PUSH(arena, &spaces) = (struct named_symbol){.symbol = sketch->symbol};
    for (size_t next = 0; next < spaces.count; next++) {
        struct named_symbol space = spaces.items[next];
        const struct map *exports = &program_exports(program, space.symbol)->by_name;
        for (size_t i = 0; i < exports->count; i++) {
            struct named_symbol member = program_symbol_at(exports, i);
            member.name = anatomy_dotted(arena, space.name, member.name);
            member.symbol = program_resolve(program, member.symbol);
            if (!program_spend_on(program, member.name))
                return;
            struct description *description = describe_state(program, member.symbol);
            *LIST_PUSH(arena, &sketch->members) =
                (struct sketched_member){member, description->has_row};
            if (member.symbol->space && description->visit != walk)
                *LIST_PUSH(arena, &spaces) = member;
            description->visit = walk;
            description->has_row = true;
        }
    }
}

struct value_search {
    struct listing listing;
    symbol_list queue;
    struct map seen;
    size_t walk;
};

static void enqueue(struct value_search *search, struct symbol *symbol)
{
    struct description *description =
        symbol ? describe_state(search->listing.program, symbol) : NULL;
    if (description && description->visit != search->walk) {
        description->visit = search->walk;
        *LIST_PUSH(search->listing.arena, &search->queue) = symbol;
    }
}

static void add_alternatives(struct value_search *search, const struct declaration *declaration,
                             struct bytes type)
{
    struct program *program = search->listing.program;
    struct arena *arena = search->listing.arena;
    if (!program_spend_on(program, type))
        return;
    struct alternatives found =
        anatomy_alternatives(arena, type, declaration->kind == DECLARED_CONST);
    for (size_t i = 0; i < found.strings.count && program_spend(program, 1); i++)
        if (map_add(arena, &search->seen, found.strings.items[i]))
            *LIST_PUSH(arena, &search->listing.sketch->values) = found.strings.items[i];
    for (size_t i = 0; i < found.names.count && program_spend(program, 1); i++)
        enqueue(search, program_lookup(program, declaration->scope, found.names.items[i]));
}

void members_add_values(struct program *program, struct arena *arena, struct sketch *sketch)
{
    struct value_search search = {{program, arena, sketch}, .walk = ++program->walks};
    enqueue(&search, sketch->symbol);
    for (size_t next = 0; next < search.queue.count; next++) {
        struct symbol *symbol = search.queue.items[next];
        for (size_t i = 0; i < symbol->declarations.count && program_spend(program, 1); i++) {
            const struct declaration *declaration = symbol->declarations.items[i];
            if (declaration->kind == DECLARED_TYPE || declaration->kind == DECLARED_CONST)
                add_alternatives(&search, declaration,
                                 describe_read(program, symbol)->anatomies.items[i].type);
        }
    }
}
