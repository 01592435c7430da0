/* Types that no entry exports are still part of the API wherever an export names them. */
#include "formats/code/signature.h"
#include "inspect/code/describe.h"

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

void hidden_find(struct program *program, struct description *description,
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
                *LIST_PUSH(program->resolver->arena, &description->hidden) =
                    (struct hidden_type){field, symbol};
        }
    }
    arena_free(&scratch);
}

symbol_list hidden_lenders(struct program *program, struct arena *scratch, struct symbol *symbol)
{
    symbol_list all = {0};
    size_t walk = describe_state(program, symbol)->visit = ++program->walks;
    *LIST_PUSH(scratch, &all) = symbol;
    for (size_t next = 0; next < all.count; next++) {
        symbol = all.items[next];
        for (size_t i = 0; i < symbol->declarations.count && program_spend(program, 1); i++) {
            const struct declaration *declaration = symbol->declarations.items[i];
            bool has_bases =
                declaration->kind == DECLARED_CLASS || declaration->kind == DECLARED_INTERFACE;
            if ((next && !has_bases) || !program_spend_on(program, declaration->head))
                continue;
            name_list names = anatomy_mentions(scratch, declaration->head);
            for (size_t j = 0; j < names.count; j++) {
                struct symbol *other = program_lookup(program, declaration->scope, names.items[j]);
                if (is_hidden(program, other) && is_first_visit(other, walk))
                    *LIST_PUSH(scratch, &all) = other;
            }
        }
    }
    return all;
}

static void add_tokens(struct buffer *out, const struct symbol *symbol)
{
    for (size_t i = 0; i < symbol->declarations.count; i++) {
        const struct declaration *declaration = symbol->declarations.items[i];
        buffer_add_byte(out, (uint8_t)declaration->kind);
        /* A namespace counts by its members, which may be declared elsewhere. */
        if (!declaration->body)
            anatomy_normalize(out, declaration->text);
        buffer_add(out, declaration->module);
        buffer_add(out, declaration->target);
    }
}

struct bytes hidden_digest(struct program *program, struct symbol *symbol, unsigned levels)
{
    struct description *description =
        levels ? describe_read(program, symbol) : describe_state(program, symbol);
    levels = description->hidden.count ? levels : 0;
    if (description->digests[levels].size)
        return description->digests[levels];
    struct buffer text = {0};
    if (levels)
        buffer_add(&text, hidden_digest(program, symbol, 0));
    else
        add_tokens(&text, symbol);
    for (size_t i = 0; levels && i < description->hidden.count; i++)
        buffer_add(&text, hidden_digest(program, description->hidden.items[i].symbol, levels - 1));
    return description->digests[levels] = describe_digest(program->resolver->arena, &text);
}
