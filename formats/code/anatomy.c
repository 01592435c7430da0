#include "formats/code/anatomy.h"

#include "formats/base/limits.h"
#include "formats/code/extent.h"
#include "formats/code/search.h"
#include "formats/code/signature.h"

struct reader {
    struct arena *arena;
    struct anatomy *anatomy;
    struct line_counter lines;
    bool is_enum;
    struct bytes prefix; /* the name of the field whose type is being read */
    bool in_private;
};

static void read_fields(struct lexer *lexer, void *context);

/* A word such as `readonly` is a modifier only if a name follows it. */
static void read_modifiers(struct lexer *lexer, struct field *field)
{
    if (!lexer_take(lexer, '-'))
        lexer_take(lexer, '+');
    while (lexer->token.kind == TOKEN_WORD &&
           syntax_is_one_of(lexer->token.text, "readonly static private protected public abstract "
                                               "get set declare override async accessor")) {
        int next = lexer_peek(lexer).kind;
        if (next != TOKEN_WORD && next != TOKEN_STRING && next != '[' && next != '#' && next != '*')
            return;
        field->is_static |= token_is(&lexer->token, "static");
        field->is_private |= token_is(&lexer->token, "private");
        if (token_is(&lexer->token, "get") || token_is(&lexer->token, "set"))
            field->kind = "property";
        lexer_next(lexer);
    }
}

static void read_bracketed_name(struct reader *reader, struct lexer *lexer, struct field *field)
{
    const uint8_t *start = lexer->token.text.data;
    extent_skip_brackets(lexer);
    field->name = signature_of(reader->arena, lexer_since(lexer, start));
    if (bytes_contains(field->name, BYTES(":")) || bytes_contains(field->name, BYTES(" in ")))
        field->kind = "index";
}

static void read_name(struct reader *reader, struct lexer *lexer, struct field *field)
{
    lexer_take(lexer, '*');
    if (lexer_take(lexer, '#')) {
        field->is_private = true;
        field->is_static = false; /* nothing outside can name it */
    }
    if (lexer->token.kind == '[') {
        read_bracketed_name(reader, lexer, field);
    } else if (lexer->token.kind == '(' || lexer->token.kind == '<') {
        field->name = BYTES("()");
        field->kind = "call";
        return;
    } else if (lexer->token.kind == TOKEN_WORD || lexer->token.kind == TOKEN_STRING) {
        field->name = syntax_unescape(reader->arena, token_content(&lexer->token));
        lexer_next(lexer);
    }
    lexer_take(lexer, '-');
    lexer_take(lexer, '?');
    bool called = lexer->token.kind == '(' || lexer->token.kind == '<';
    if (!field->kind && called)
        field->kind = syntax_is_one_of(field->name, "constructor new") ? "constructor" : "method";
    else if (!field->kind)
        field->kind = reader->is_enum ? "member" : "property";
}

struct bytes anatomy_dotted(struct arena *arena, struct bytes owner, struct bytes name)
{
    if (!owner.size)
        return name;
    owner = signature_clip(arena, owner, SIGNATURE_LONGEST);
    uint8_t *joined = arena_alloc(arena, owner.size + 1 + name.size, 1);
    memcpy(joined, owner.data, owner.size);
    joined[owner.size] = '.';
    if (name.size)
        memcpy(joined + owner.size + 1, name.data, name.size);
    return bytes_of(joined, owner.size + 1 + name.size);
}

static void read_field(struct reader *reader, struct lexer *lexer)
{
    const uint8_t *start = lexer->token.text.data;
    struct field field = {.doc = lexer->token.doc,
                          .line = syntax_line(&reader->lines, start),
                          .is_private = reader->in_private,
                          .is_nested = reader->prefix.size > 0};
    read_modifiers(lexer, &field);
    read_name(reader, lexer, &field);
    bool named = field.name.size > 0;
    field.name = anatomy_dotted(reader->arena, reader->prefix, field.name);
    /* A field comes before those nested in it. */
    size_t index = reader->anatomy->fields.count;
    if (named)
        (void)LIST_PUSH(reader->arena, &reader->anatomy->fields);

    struct reader inner = *reader;
    inner.prefix = field.name;
    inner.in_private = field.is_private;
    const uint8_t *type = lexer_take(lexer, ':') ? lexer->token.text.data : NULL;
    unsigned fresh = lexer->token.text.data == start ? EXTENT_FROM_START : 0;
    extent_skip(lexer, EXTENT_TO_COMMA | EXTENT_TO_BODY | EXTENT_TO_EQUALS | fresh,
                &(struct block_reader){read_fields, &inner});
    reader->lines = inner.lines;
    if (type)
        field.type = lexer_since(lexer, type);
    if (lexer_take(lexer, '='))
        extent_skip(lexer, EXTENT_TO_COMMA, NULL);
    field.text = lexer_since(lexer, start);
    if (lexer->token.kind == '{')
        lexer_skip_block(lexer);
    if (named)
        reader->anatomy->fields.items[index] = field;
}

static void read_fields(struct lexer *lexer, void *context)
{
    struct reader *reader = context;
    if (!lexer_take(lexer, '{') || !lexer_enter(lexer))
        return;
    while (lexer->token.kind != TOKEN_END && !lexer_take(lexer, '}')) {
        if (reader->anatomy->fields.count > limit_of(LIMIT_EXPORTS))
            lexer->at = lexer->syntax.text.size;
        if (!lexer_take(lexer, ';') && !lexer_take(lexer, ','))
            read_field(reader, lexer);
    }
    lexer_leave(lexer);
}

/* Moves to where the fields may start, and tells whether a type is there. */
static bool skip_head(struct lexer *lexer, const struct declaration *declaration)
{
    switch (declaration->kind) {
    case DECLARED_TYPE:
        extent_skip(lexer, EXTENT_FROM_START | EXTENT_TO_EQUALS, NULL);
        return lexer_take(lexer, '=');
    case DECLARED_CONST:
    case DECLARED_VARIABLE:
        return lexer_take(lexer, TOKEN_WORD) && lexer_take(lexer, ':');
    case DECLARED_FUNCTION:
        return false;
    default:
        *lexer = lexer_at(declaration->text, declaration->head.size);
        return false;
    }
}

bool anatomy_read(struct arena *arena, const struct declaration *declaration,
                  struct anatomy *anatomy, struct error *error)
{
    *anatomy = (struct anatomy){0};
    if (declaration->kind >= DECLARED_NAMESPACE)
        return true;
    struct reader reader = {
        arena, anatomy, {declaration->text, declaration->line}, declaration->kind == DECLARED_ENUM};
    struct lexer lexer = lexer_at(declaration->text, 0);
    bool typed = skip_head(&lexer, declaration);
    const uint8_t *start = lexer.token.text.data;
    extent_skip(&lexer, EXTENT_FROM_START | EXTENT_TO_EQUALS,
                &(struct block_reader){read_fields, &reader});
    if (typed)
        anatomy->type = lexer_since(&lexer, start);
    return limit_allows(LIMIT_DEPTH, lexer.too_deep ? UINT64_MAX : 0, error) &&
           limit_allows(LIMIT_EXPORTS, anatomy->fields.count, error);
}

size_t anatomy_most_strings(struct bytes type)
{
    return (search_count(type, '"') + search_count(type, '\'') + 1) / 2;
}

/* Takes one alternative, and keeps it if nothing is attached to it. */
static void read_alternative(struct arena *arena, struct lexer *lexer, struct alternatives *found)
{
    struct token first = lexer->token;
    bool is_query = lexer_take_word(lexer, "typeof");
    struct bytes name = lexer_take(lexer, TOKEN_STRING) ? BYTES("") : extent_take_name(lexer);
    int next = lexer->token.kind;
    if (next != TOKEN_END && next != '|' && next != ')' && next != ',' && next != ']' &&
        !(is_query && next == '['))
        return;
    if (first.kind == TOKEN_STRING)
        *LIST_PUSH(arena, &found->strings) = syntax_unescape(arena, token_content(&first));
    else if (name.size)
        *LIST_PUSH(arena, &found->names) = name;
}

struct alternatives anatomy_alternatives(struct arena *arena, struct bytes type, bool tuple)
{
    struct alternatives found = {0};
    struct lexer lexer = lexer_at(type, 0);
    lexer_take_word(&lexer, "readonly");
    tuple = tuple && lexer_take(&lexer, '[');
    size_t depth = 0;
    for (bool at_start = true; lexer.token.kind != TOKEN_END;) {
        int kind = lexer.token.kind;
        /* A function's or a conditional's strings are not the type's values. */
        if (!depth && (kind == TOKEN_ARROW || kind == '?'))
            return (struct alternatives){0};
        depth += kind == '<' || kind == '[';
        depth -= depth && (kind == '>' || kind == ']');
        if (at_start && (kind == TOKEN_STRING || kind == TOKEN_WORD))
            read_alternative(arena, &lexer, &found);
        else if (kind == '{')
            lexer_skip_block(&lexer);
        else
            lexer_next(&lexer);
        at_start = !depth && (kind == '|' || (kind == '(' && at_start) || (kind == ',' && tuple));
    }
    return found;
}

name_list anatomy_mentions(struct arena *arena, struct bytes code)
{
    name_list names = {0};
    for (struct lexer lexer = lexer_at(code, 0); lexer.token.kind != TOKEN_END;) {
        if (lexer.token.kind == '{') {
            lexer_skip_block(&lexer);
        } else if (lexer.token.kind == TOKEN_WORD && lexer.previous.kind != '.') {
            struct bytes name = extent_take_name(&lexer);
            if (lexer.token.kind != ':' && lexer.token.kind != '?')
                *LIST_PUSH(arena, &names) = name;
        } else {
            lexer_next(&lexer);
        }
    }
    return names;
}

void anatomy_normalize(struct buffer *out, struct bytes code)
{
    for (struct lexer lexer = lexer_at(code, 0); lexer.token.kind != TOKEN_END;) {
        lexer_next(&lexer);
        const struct token *token = &lexer.previous;
        int next = lexer.token.kind;
        if (token->kind == ';' ||
            (token->kind == ',' && (next == '}' || next == ')' || next == ']' || next == '>')))
            continue;
        struct bytes text = token_content(token);
        uint8_t *place = mempcpy(buffer_reserve(out, text.size + 1), text.data, text.size);
        /* Neither byte occurs in UTF-8. */
        *place = token->kind == TOKEN_STRING ? 0xfe : 0xff;
        out->size += text.size + 1;
    }
}
