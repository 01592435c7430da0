/* One line about a symbol or a field. */
#include "formats/code/signature.h"
#include "inspect/code/sketch.h"

static const char *const kind_names[] = {
    [DECLARED_CLASS] = "class",       [DECLARED_FUNCTION] = "function",
    [DECLARED_ENUM] = "enum",         [DECLARED_CONST] = "const",
    [DECLARED_VARIABLE] = "variable", [DECLARED_INTERFACE] = "interface",
    [DECLARED_TYPE] = "type",         [DECLARED_NAMESPACE] = "namespace",
    [DECLARED_ALIAS] = "unresolved",  [DECLARED_REEXPORT] = "unresolved",
};

void brief_set_doc(struct arena *arena, struct member_row *row, struct bytes comment)
{
    struct doc_comment doc = signature_doc(arena, comment);
    row->doc = doc.summary;
    if (doc.deprecated)
        row->deprecated = doc.deprecation.size ? doc.deprecation : BYTES(MEMBER_ROW_NO_REASON);
}

const struct declaration *brief_leading(const struct symbol *symbol)
{
    const struct declaration *first = NULL;
    for (size_t i = 0; i < symbol->declarations.count; i++)
        if (!first || symbol->declarations.items[i]->kind < first->kind)
            first = symbol->declarations.items[i];
    return first;
}

static void add_signature(struct arena *arena, struct buffer *out,
                          const struct declaration *declaration)
{
    bool is_variable =
        declaration->kind == DECLARED_CONST || declaration->kind == DECLARED_VARIABLE;
    struct bytes head = signature_of(arena, declaration->head);
    if (!head.size || bytes_ends(buffer_bytes(out), head))
        return;
    if (out->size)
        buffer_add_text(out, "; ");
    if (is_variable && declaration->text.data == declaration->name.data)
        buffer_add_text(out, declaration->kind == DECLARED_CONST ? "const " : "var ");
    buffer_add(out, head);
}

static struct bytes signature_of_all(struct arena *arena, const struct symbol *symbol,
                                     const struct declaration *lead)
{
    struct buffer out = {0};
    if (symbol->is_alias) {
        buffer_add(&out, lead->target.size ? lead->target : BYTES("*"));
        buffer_add_text(&out, lead->module.size ? " from " : "");
        buffer_add(&out, lead->module);
    }
    /* The leading kind first, so that the signature agrees with `kind`. */
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < symbol->declarations.count && out.size <= SIGNATURE_LONGEST; i++)
            if ((symbol->declarations.items[i]->kind == lead->kind) == (round == 0))
                add_signature(arena, &out, symbol->declarations.items[i]);
    struct bytes signature =
        arena_copy(arena, signature_clip(arena, buffer_bytes(&out), SIGNATURE_LONGEST));
    buffer_free(&out);
    return signature;
}

static struct bytes first_comment(const struct symbol *symbol, const struct declaration *lead)
{
    struct bytes comment = lead->doc;
    for (size_t i = 0; i < symbol->declarations.count && !comment.size; i++)
        comment = symbol->declarations.items[i]->doc;
    return comment;
}

const char *brief_path(const struct symbol *symbol)
{
    const struct declaration *lead = brief_leading(symbol);
    return lead            ? lead->scope->outline->path
           : symbol->space ? symbol->space->bodies.items[0]->outline->path
                           : "";
}

struct member_row brief_of(struct arena *arena, const struct symbol *symbol)
{
    const struct declaration *lead = brief_leading(symbol);
    if (!lead)
        return (struct member_row){.kind = BYTES("namespace"),
                                   .signature = BYTES("namespace"),
                                   .line =
                                       symbol->space ? symbol->space->bodies.items[0]->line : 0};
    struct member_row row = {.kind = bytes_str(kind_names[lead->kind]),
                             .signature = signature_of_all(arena, symbol, lead),
                             .line = lead->line};
    brief_set_doc(arena, &row, first_comment(symbol, lead));
    return row;
}

struct member_row brief_of_field(struct arena *arena, const struct sketched_field *sketched)
{
    const struct field *field = sketched->field;
    struct member_row row = {sketched->name, bytes_str(field->kind),
                             signature_of(arena, field->text), .line = field->line};
    brief_set_doc(arena, &row, field->doc);
    return row;
}
