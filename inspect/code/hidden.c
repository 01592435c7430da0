/* Types that no entry exports are still part of the API wherever an export names them. */
#include "formats/code/signature.h"
#include "inspect/code/sketch.h"

static bool is_hidden(struct program *program, struct symbol *symbol)
{
    return symbol && !symbol->is_alias && symbol->declarations.count &&
           symbol->declarations.items[0]->scope->owner != &program->global &&
           !describe_state(program, symbol)->listed;
}

static bool is_first_visit(struct symbol *symbol, size_t walk)
{
    bool first = symbol->description->visit != walk;
    symbol->description->visit = walk;
    return first;
}

void hidden_find(struct program *program, struct inside *inside,
                 const struct declaration *declaration, const struct anatomy *anatomy)
{
    struct arena scratch = {0};
    for (size_t i = 0; i < anatomy->fields.count; i++) {
        const struct field *field = &anatomy->fields.items[i];
        if (field->is_private || !field->type.size ||
            !program_spend(program, field->type.size / SIGNATURE_LONGEST))
            continue;
        name_list names = anatomy_mentions(&scratch, field->type);
        for (size_t j = 0; j < names.count; j++) {
            struct symbol *symbol = program_lookup(program, declaration->scope, names.items[j]);
            if (is_hidden(program, symbol))
                *LIST_PUSH(program->resolver->arena, &inside->hidden) =
                    (struct hidden_type){field, symbol};
        }
    }
    arena_free(&scratch);
}

/* A digest goes through HIDDEN_LEVELS of properties, and needs only the tokens of the last. */
static void follow(struct program *program, struct symbol *symbol)
{
    _Static_assert(HIDDEN_LEVELS == 2, "this reads two levels");
    struct inside *inside = describe_read(program, symbol);
    for (size_t i = 0; !inside->followed && i < inside->hidden.count; i++)
        describe_read(program, inside->hidden.items[i].symbol);
    inside->followed = true;
}

symbol_list hidden_lenders(struct program *program, struct arena *arena, struct symbol *symbol)
{
    symbol_list all = {0};
    size_t walk = describe_state(program, symbol)->visit = ++program->walks;
    *LIST_PUSH(arena, &all) = symbol;
    for (size_t next = 0; next < all.count; next++) {
        symbol = all.items[next];
        follow(program, symbol);
        for (size_t i = 0; i < symbol->declarations.count && program_spend(program, 1); i++) {
            const struct declaration *declaration = symbol->declarations.items[i];
            bool has_bases =
                declaration->kind == DECLARED_CLASS || declaration->kind == DECLARED_INTERFACE;
            if ((next && !has_bases) || !program_spend_on(program, declaration->head))
                continue;
            name_list names = anatomy_mentions(arena, declaration->head);
            for (size_t j = 0; j < names.count; j++) {
                struct symbol *other = program_lookup(program, declaration->scope, names.items[j]);
                if (is_hidden(program, other) && is_first_visit(other, walk))
                    *LIST_PUSH(arena, &all) = other;
            }
        }
    }
    return all;
}
