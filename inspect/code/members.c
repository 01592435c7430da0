/* The `members` and `values` of an export. */
#include "formats/code/signature.h"
#include "inspect/code/describe.h"

struct gathered_member {
    struct member_row row;
    LIST_OF(struct bytes) values;
};

struct member_row members_describe(struct member_list *list, const struct field *field,
                                   const char *path)
{
    struct member_row row = {field->name, bytes_str(field->kind),
                             signature_of(&list->scratch, field->text), .line = field->line};
    describe_set_doc(&list->scratch, &row, field->doc);
    if (path != list->path)
        row.path = bytes_str(path);
    return row;
}

static void add_overload(struct member_list *list, struct member_row *row,
                         const struct field *field)
{
    if (row->signature.size > SIGNATURE_LONGEST)
        return;
    struct bytes added = signature_of(&list->scratch, field->text);
    if (bytes_contains(row->signature, added))
        return;
    const char *both =
        arena_printf(&list->scratch, "%.*s; %.*s", BYTES_ARG(row->signature), BYTES_ARG(added));
    row->signature = signature_clip(&list->scratch, bytes_str(both), SIGNATURE_LONGEST);
}

/* The branches of a union may each give a property another value. */
static void add_values(struct member_list *list, struct gathered_member *member, struct bytes type)
{
    if (bytes_until(type, '"').size == type.size && bytes_until(type, '\'').size == type.size)
        return;
    struct alternatives found = anatomy_alternatives(&list->scratch, type, false);
    for (size_t i = 0;
         i < found.strings.count && program_spend_on(list->program, found.strings.items[i]); i++) {
        struct bytes value = found.strings.items[i];
        const char *key = arena_printf(&list->scratch, "%p %.*s", (void *)member, BYTES_ARG(value));
        if (map_add(&list->scratch, &list->values, bytes_str(key)))
            *LIST_PUSH(&list->scratch, &member->values) = value;
    }
}

static void add_field(struct member_list *list, const struct field *field, const char *path)
{
    void **slot = map_slot(&list->scratch, &list->by_name[field->is_static], field->name);
    struct gathered_member *member = *slot;
    if (!member) {
        *slot = member = ARENA_NEW(&list->scratch, struct gathered_member);
        member->row = members_describe(list, field, path);
        *LIST_PUSH(&list->scratch, &list->fields) = member;
    } else if (!field->is_nested) {
        add_overload(list, &member->row, field);
    }
    add_values(list, member, field->type);
}

/* `owner` is the property whose type the symbol is, if any. */
static void add_fields(struct member_list *list, struct symbol *symbol, struct bytes owner,
                       unsigned levels)
{
    const struct description *description = describe_read(list->program, symbol);
    size_t next = 0; /* in `hidden` */
    for (size_t i = 0; i < description->anatomies.count; i++) {
        const struct anatomy *anatomy = &description->anatomies.items[i];
        for (size_t j = 0; j < anatomy->fields.count; j++) {
            struct field field = anatomy->fields.items[j];
            field.name = anatomy_dotted(&list->scratch, owner, field.name);
            if (!program_spend_on(list->program, field.name))
                return;
            if (!field.is_private)
                add_field(list, &field, symbol->declarations.items[i]->scope->outline->path);
            for (; levels && next < description->hidden.count &&
                   description->hidden.items[next].field == &anatomy->fields.items[j];
                 next++) {
                struct symbol *type = description->hidden.items[next].symbol;
                if (type != symbol && type->description->lent++ < MOST_LOANS)
                    add_fields(list, type, field.name, levels - 1);
            }
        }
    }
}

void members_add(struct member_list *list, struct symbol *symbol)
{
    add_fields(list, symbol, BYTES(""), HIDDEN_LEVELS);
}

json_t *members_rows(struct member_list *list)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < list->fields.count; i++) {
        struct gathered_member *member = list->fields.items[i];
        struct buffer values = {0};
        for (size_t j = 0; j < member->values.count; j++)
            member_row_add_column(&values, member->values.items[j]);
        member->row.values = buffer_bytes(&values);
        json_array_append_new(rows, member_row_write(&member->row));
        buffer_free(&values);
    }
    return rows;
}

struct value_search {
    struct program *program;
    struct arena scratch;
    LIST_OF(struct symbol *) queue;
    struct map seen;
    json_t *values;
    size_t walk;
};

static void enqueue(struct value_search *search, struct symbol *symbol)
{
    struct description *description = symbol ? describe_state(search->program, symbol) : NULL;
    if (description && description->visit != search->walk) {
        description->visit = search->walk;
        *LIST_PUSH(&search->scratch, &search->queue) = symbol;
    }
}

static void add_alternatives(struct value_search *search, const struct declaration *declaration,
                             struct bytes type)
{
    struct program *program = search->program;
    if (!program_spend_on(program, type))
        return;
    struct alternatives found =
        anatomy_alternatives(&search->scratch, type, declaration->kind == DECLARED_CONST);
    for (size_t i = 0; i < found.strings.count && program_spend(program, 1); i++) {
        search->values = search->values ? search->values : json_array();
        if (map_add(&search->scratch, &search->seen, found.strings.items[i]))
            json_array_append_new(search->values, doc_string(found.strings.items[i]));
    }
    for (size_t i = 0; i < found.names.count && program_spend(program, 1); i++)
        enqueue(search, program_lookup(program, declaration->scope, found.names.items[i]));
}

json_t *members_values(struct program *program, struct symbol *symbol)
{
    struct value_search search = {program, .walk = ++program->walks};
    enqueue(&search, symbol);
    for (size_t next = 0; next < search.queue.count; next++) {
        symbol = search.queue.items[next];
        for (size_t i = 0; i < symbol->declarations.count && program_spend(program, 1); i++) {
            const struct declaration *declaration = symbol->declarations.items[i];
            if (declaration->kind == DECLARED_TYPE || declaration->kind == DECLARED_CONST)
                add_alternatives(&search, declaration,
                                 describe_read(program, symbol)->anatomies.items[i].type);
        }
    }
    arena_free(&search.scratch);
    return search.values;
}
