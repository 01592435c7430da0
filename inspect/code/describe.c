#include "inspect/code/describe.h"

#include "formats/base/digest.h"
#include "formats/code/signature.h"

enum {
    DIGEST_BYTES = 16,
    /* A repeated member takes a few bytes to ask for and far more to report, so it counts more. */
    REPEAT_COST = 4,
};

typedef LIST_OF(struct named_symbol) named_symbols;

static const char *const kind_names[] = {
    [DECLARED_CLASS] = "class",       [DECLARED_FUNCTION] = "function",
    [DECLARED_ENUM] = "enum",         [DECLARED_CONST] = "const",
    [DECLARED_VARIABLE] = "variable", [DECLARED_INTERFACE] = "interface",
    [DECLARED_TYPE] = "type",         [DECLARED_NAMESPACE] = "namespace",
    [DECLARED_ALIAS] = "unresolved",  [DECLARED_REEXPORT] = "unresolved",
};

struct description *describe_state(struct program *program, struct symbol *symbol)
{
    if (!symbol->description)
        symbol->description = ARENA_NEW(program->resolver->arena, struct description);
    return symbol->description;
}

void describe_mark_listed(struct program *program, struct symbol *symbol)
{
    describe_state(program, program_resolve(program, symbol))->listed = true;
}

struct description *describe_read(struct program *program, struct symbol *symbol)
{
    struct arena *arena = program->resolver->arena;
    struct description *description = describe_state(program, symbol);
    while (description->anatomies.count < symbol->declarations.count) {
        const struct declaration *declaration =
            symbol->declarations.items[description->anatomies.count];
        struct error error;
        struct anatomy *anatomy = LIST_PUSH(arena, &description->anatomies);
        if (!anatomy_read(arena, declaration, anatomy, &error))
            program_complain(program, declaration->scope->outline->path, &error);
        hidden_find(program, description, declaration, anatomy);
    }
    return description;
}

void describe_set_doc(struct arena *arena, struct member_row *row, struct bytes comment)
{
    struct doc_comment doc = signature_doc(arena, comment);
    row->doc = doc.summary;
    if (doc.deprecated)
        row->deprecated = doc.deprecation.size ? doc.deprecation : BYTES(MEMBER_ROW_NO_REASON);
}

/* Digests */

struct bytes describe_digest(struct arena *arena, struct buffer *text)
{
    struct digest digest = digest_of(DIGEST_SHA256, buffer_bytes(text));
    buffer_free(text);
    return arena_copy(arena, bytes_first(digest_bytes(&digest), DIGEST_BYTES));
}

static void set_digest(struct arena *arena, json_t *object, struct buffer *text)
{
    struct bytes digest = describe_digest(arena, text);
    hex_encode(text, digest);
    json_object_set_new_nocheck(object, "digest", doc_string(buffer_bytes(text)));
    buffer_free(text);
}

/* One line about a symbol */

static const struct declaration *leading(const struct symbol *symbol)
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
    if (symbol->is_alias)
        buffer_printf(&out, "%.*s%s%.*s", BYTES_ARG(lead->target.size ? lead->target : BYTES("*")),
                      lead->module.size ? " from " : "", BYTES_ARG(lead->module));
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

static const char *path_of(const struct symbol *symbol)
{
    const struct declaration *lead = leading(symbol);
    return lead                   ? lead->scope->outline->path
           : symbol->bodies.count ? symbol->bodies.items[0]->outline->path
                                  : "";
}

/* All but the name and the path. */
static struct member_row brief_of(struct arena *arena, const struct symbol *symbol)
{
    const struct declaration *lead = leading(symbol);
    if (!lead)
        return (struct member_row){.kind = BYTES("namespace"),
                                   .signature = BYTES("namespace"),
                                   .line =
                                       symbol->bodies.count ? symbol->bodies.items[0]->line : 0};
    struct member_row row = {.kind = bytes_str(kind_names[lead->kind]),
                             .signature = signature_of_all(arena, symbol, lead),
                             .line = lead->line};
    describe_set_doc(arena, &row, first_comment(symbol, lead));
    return row;
}

static json_t *named(struct bytes name, json_t *rest)
{
    json_t *object = json_object();
    json_object_set_new_nocheck(object, "name", doc_string(name));
    json_object_update_missing(object, rest);
    return object;
}

/* All about a symbol */

static int compare_names(const void *a, const void *b)
{
    return bytes_compare(((const struct named_symbol *)a)->name,
                         ((const struct named_symbol *)b)->name);
}

/* The exports of a namespace, and under dotted names those of the namespaces in it. */
static named_symbols namespace_members(struct member_list *list, struct symbol *symbol)
{
    struct program *program = list->program;
    named_symbols all = {0};
    named_symbols spaces = {0};
    size_t walk = symbol->description->visit = ++program->walks;
    *LIST_PUSH(&list->scratch, &spaces) = (struct named_symbol){.symbol = symbol};
    for (size_t next = 0; next < spaces.count; next++) {
        struct named_symbol space = spaces.items[next];
        const struct symbol_table *table = program_exports(program, space.symbol);
        for (size_t i = 0; i < table->list.count; i++) {
            struct named_symbol member = table->list.items[i];
            member.name = anatomy_dotted(&list->scratch, space.name, member.name);
            member.symbol = program_resolve(program, member.symbol);
            if (!program_spend_on(program, member.name))
                return all;
            *LIST_PUSH(&list->scratch, &all) = member;
            struct description *description = describe_state(program, member.symbol);
            if (member.symbol->bodies.count && description->visit != walk)
                *LIST_PUSH(&list->scratch, &spaces) = member;
            description->visit = walk;
        }
    }
    LIST_SORT(&all, compare_names);
    return all;
}

/* The caller keeps the row until the program is done with, since later ones are made from it. */
static json_t *namespace_row(struct member_list *list, struct named_symbol member)
{
    struct description *description = member.symbol->description;
    struct member_row row = description->row ? member_row_read(description->row)
                                             : brief_of(&list->scratch, member.symbol);
    program_spend(list->program, row.name.size / SIGNATURE_LONGEST);
    if (!description->row)
        description->path = path_of(member.symbol);
    row.name = member.name;
    row.path = description->path == list->path ? BYTES("") : bytes_str(description->path);
    json_t *written = member_row_write(&row);
    if (!description->row)
        description->row = written;
    return written;
}

static void add_namespace(struct member_list *list, struct symbol *symbol, json_t *rows,
                          struct buffer *digests)
{
    named_symbols members = namespace_members(list, symbol);
    for (size_t i = 0; i < members.count; i++) {
        struct named_symbol member = members.items[i];
        json_array_append_new(rows, namespace_row(list, member));
        buffer_add(digests, member.name);
        buffer_add(digests, hidden_digest(list->program, member.symbol, 0));
    }
}

static json_t *object_of(struct member_list *list, struct named_symbol export)
{
    struct member_row row = brief_of(&list->scratch, export.symbol);
    row.name = export.name;
    row.path = bytes_str(list->path);
    json_t *object = member_row_object(&row);
    const struct declaration *lead = leading(export.symbol);
    if (lead && lead->module.size)
        json_object_set_new_nocheck(
            object, "from",
            doc_string(signature_clip(&list->scratch, lead->module, SIGNATURE_LONGEST)));
    return object;
}

static json_t *whole_of(struct program *program, struct named_symbol export, bool with_namespace)
{
    struct symbol *symbol = export.symbol;
    struct member_list list = {program, path_of(symbol)};
    json_t *whole = object_of(&list, export);
    struct buffer digests = {0};
    symbol_list sources = hidden_lenders(program, &list.scratch, symbol);
    for (size_t i = 0; i < sources.count; i++) {
        buffer_add(&digests, hidden_digest(program, sources.items[i], HIDDEN_LEVELS));
        if (i == 0 || sources.items[i]->description->lent++ < MOST_LOANS)
            members_add(&list, sources.items[i]);
    }
    json_t *members = members_rows(&list);
    if (with_namespace && symbol->bodies.count)
        add_namespace(&list, symbol, members, &digests);
    set_digest(&list.scratch, whole, &digests);
    arena_free(&list.scratch);

    json_t *values = members_values(program, symbol);
    if (values)
        json_object_set_new_nocheck(whole, "values", values);
    if (json_array_size(members))
        json_object_set_nocheck(whole, "members", members);
    json_decref(members);
    return whole;
}

void describe_export(struct program *program, json_t *exports, struct named_symbol export)
{
    struct arena *arena = program->resolver->arena;
    struct bytes comment =
        export.symbol->is_alias ? export.symbol->declarations.items[0]->doc : BYTES("");
    export.symbol = program_resolve(program, export.symbol);
    struct description *description = describe_state(program, export.symbol);
    if (!program_spend(program, description->weight) || !program_spend_on(program, export.name) ||
        !program_spend_on(program, comment))
        return;
    if (!description->whole) {
        uint64_t before = program->names;
        description->whole = doc_adopt(arena, whole_of(program, export, true));
        description->weight = REPEAT_COST * (program->names - before);
    }
    bool same_name =
        bytes_equal(doc_bytes(json_object_get(description->whole, "name")), export.name);
    json_t *item = same_name && !comment.size ? json_incref(description->whole)
                                              : named(export.name, description->whole);
    /* A re-export may have a comment of its own, often to deprecate an old name. */
    struct member_row own = {0};
    describe_set_doc(arena, &own, comment);
    member_row_annotate(&own, item);
    json_array_append_new(exports, item);
}

void describe_assigned(struct program *program, json_t *entry, struct named_symbol assigned)
{
    if (program_spend(program, 1))
        json_object_set_new(entry, "assigned", whole_of(program, assigned, false));
}

static void add_static(struct member_list *list, json_t *exports, const struct field *field,
                       const char *path)
{
    if (!program_spend_on(list->program, field->text) ||
        !map_add(&list->scratch, list->by_name, field->name))
        return;
    struct member_row row = members_describe(list, field, path);
    json_t *item = member_row_object(&row);
    struct buffer tokens = {0};
    anatomy_normalize(&tokens, field->text);
    set_digest(&list->scratch, item, &tokens);
    json_array_append_new(exports, item);
}

void describe_statics(struct program *program, json_t *exports, struct symbol *symbol)
{
    const struct description *description = describe_read(program, symbol);
    struct member_list list = {program};
    for (size_t i = 0;
         i < symbol->own.list.count && program_spend_on(program, symbol->own.list.items[i].name);
         i++)
        map_add(&list.scratch, list.by_name, symbol->own.list.items[i].name);
    for (size_t i = 0; i < symbol->declarations.count; i++) {
        const struct declaration *declaration = symbol->declarations.items[i];
        const char *path = declaration->scope->outline->path;
        const struct anatomy *anatomy = &description->anatomies.items[i];
        if (declaration->kind == DECLARED_CLASS)
            add_static(&list, exports,
                       &(struct field){BYTES("prototype"), "property", BYTES("prototype"),
                                       .line = declaration->line},
                       path);
        for (size_t j = 0; j < anatomy->fields.count && program_spend(program, 1); j++) {
            const struct field *field = &anatomy->fields.items[j];
            if ((field->is_static || declaration->kind == DECLARED_ENUM) &&
                !bytes_starts(field->name, BYTES("[")))
                add_static(&list, exports, field, path);
        }
    }
    arena_free(&list.scratch);
}
