#include "formats/code/outline.h"

#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/code/extent.h"
#include "formats/code/module_path.h"

struct parser {
    struct arena *arena;
    struct outline *outline;
    struct lexer lexer;
    struct line_counter lines;
    size_t declared;
    size_t stray_line; /* of the first "}" that closes nothing */
};

/* What is known of a statement when its modifiers have been read. */
struct statement {
    struct scope *scope;
    struct bytes doc;
    bool exported, is_default, ambient;
};

static void read_statements(struct parser *parser, struct scope *scope, bool ambient);

static uint32_t line_here(struct parser *parser)
{
    return (uint32_t)syntax_line(&parser->lines, parser->lexer.token.text.data);
}

static struct declaration *declare(struct parser *parser, const struct statement *statement,
                                   enum declared kind, struct bytes name)
{
    struct declaration *declaration = ARENA_NEW(parser->arena, struct declaration);
    *declaration = (struct declaration){.kind = kind,
                                        .exported = statement->exported,
                                        .is_default = statement->is_default,
                                        .line = line_here(parser),
                                        .name = name,
                                        .doc = statement->doc,
                                        .scope = statement->scope};
    *LIST_PUSH(parser->arena, &statement->scope->declarations) = declaration;
    if (++parser->declared > limit_of(LIMIT_EXPORTS))
        parser->lexer.at = parser->lexer.syntax.text.size;
    return declaration;
}

static struct bytes take_text(struct parser *parser)
{
    struct bytes text = syntax_unescape(parser->arena, token_content(&parser->lexer.token));
    lexer_next(&parser->lexer);
    return text;
}

/* Imports and exports */

static struct bytes take_module(struct parser *parser)
{
    if (parser->lexer.token.kind != TOKEN_STRING)
        return BYTES("");
    /* No file has a longer name, and many aliases may share this one. */
    struct bytes module = bytes_first(take_text(parser), limit_of(LIMIT_NAME) + 1);
    *LIST_PUSH(parser->arena, &parser->outline->imports) = module;
    return module;
}

/* Reads `from "module"`, if it is there, for the scope's declarations from `first` on. */
static void read_source(struct parser *parser, struct scope *scope, size_t first)
{
    if (!lexer_take_word(&parser->lexer, "from"))
        return;
    struct bytes module = take_module(parser);
    for (size_t i = first; i < scope->declarations.count; i++)
        scope->declarations.items[i]->module = module;
}

/* `{a, b as c, type d, type e as f}`: the number of words tells which is which. */
static void read_specifiers(struct parser *parser, struct statement statement, enum declared kind)
{
    struct lexer *lexer = &parser->lexer;
    do {
        struct bytes words[4];
        size_t count = 0;
        statement.doc = lexer->token.doc;
        uint32_t line = line_here(parser);
        while (count < 4 && (lexer->token.kind == TOKEN_WORD || lexer->token.kind == TOKEN_STRING))
            words[count++] = take_text(parser);
        if (count) {
            struct declaration *alias = declare(parser, &statement, kind, words[count - 1]);
            alias->target = words[(count - 1) % 2];
            alias->line = line;
        }
    } while (lexer_take(lexer, ','));
    lexer->syntax.unclosed |= !lexer_take(lexer, '}');
}

static void read_import_equals(struct parser *parser, struct declaration *alias)
{
    struct lexer *lexer = &parser->lexer;
    alias->target = extent_take_name(lexer);
    if (bytes_is(alias->target, "require") && lexer_take(lexer, '(')) {
        alias->target = BYTES("");
        alias->module = take_module(parser);
        lexer_take(lexer, ')');
    }
}

static void read_import(struct parser *parser, const struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;
    struct scope *scope = statement->scope;
    size_t first = scope->declarations.count;
    struct token second = lexer_peek(lexer);
    if (second.kind != ',' && second.kind != '=' && !token_is(&second, "from"))
        lexer_take_word(lexer, "type");
    take_module(parser);
    if (lexer->previous.kind != TOKEN_STRING && lexer->token.kind == TOKEN_WORD) {
        struct declaration *alias = declare(parser, statement, DECLARED_ALIAS, lexer->token.text);
        alias->target = BYTES("default");
        lexer_next(lexer);
        if (lexer_take(lexer, '=')) {
            read_import_equals(parser, alias);
            parser->outline->is_module |= !scope->parent && alias->module.size;
            return;
        }
        lexer_take(lexer, ',');
    }
    parser->outline->is_module |= !scope->parent;
    if (lexer_take(lexer, '{'))
        read_specifiers(parser, *statement, DECLARED_ALIAS);
    else if (lexer_take(lexer, '*') && lexer_take_word(lexer, "as"))
        declare(parser, statement, DECLARED_ALIAS, take_text(parser));
    read_source(parser, scope, first);
}

/* `export default` or `export =`, and then an expression. */
static void read_assignment(struct parser *parser, struct statement statement, struct bytes name)
{
    struct lexer *lexer = &parser->lexer;
    statement.is_default = false;
    statement.scope->exports_all = false;
    struct declaration *declaration = declare(parser, &statement, DECLARED_REEXPORT, name);
    const uint8_t *start = lexer->token.text.data;
    declaration->target = extent_take_name(lexer);
    extent_skip(lexer, declaration->target.size ? 0 : EXTENT_FROM_START, NULL);
    declaration->head = declaration->text = lexer_since(lexer, start);
    if (declaration->text.size > declaration->target.size)
        declaration->kind = DECLARED_CONST;
}

/* False if what follows `export` is a declaration. */
static bool read_export_list(struct parser *parser, const struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;
    struct scope *scope = statement->scope;
    size_t first = scope->declarations.count;
    if (token_is(&lexer->token, "type") && lexer_peek(lexer).kind != TOKEN_WORD)
        lexer_next(lexer);
    if (lexer_take(lexer, '{'))
        read_specifiers(parser, *statement, DECLARED_REEXPORT);
    else if (!lexer_take(lexer, '*'))
        return false;
    else if (lexer_take_word(lexer, "as"))
        declare(parser, statement, DECLARED_REEXPORT, take_text(parser));
    else if (lexer_take_word(lexer, "from"))
        *LIST_PUSH(parser->arena, &scope->stars) = take_module(parser);
    read_source(parser, scope, first);
    scope->exports_all = false;
    return true;
}

/* Declarations */

static struct scope *new_scope(struct parser *parser, struct scope *parent)
{
    struct scope *scope = ARENA_NEW(parser->arena, struct scope);
    *scope = (struct scope){parser->outline, parent, .line = line_here(parser)};
    return scope;
}

static void read_block(struct parser *parser, struct scope *scope, bool ambient)
{
    struct lexer *lexer = &parser->lexer;
    if (!lexer_take(lexer, '{') || !lexer_enter(lexer))
        return;
    scope->exports_all = ambient;
    read_statements(parser, scope, ambient);
    lexer->syntax.unclosed |= !lexer_take(lexer, '}');
    lexer_leave(lexer);
}

static void read_ambient(struct parser *parser, const struct statement *statement,
                         struct bytes name)
{
    struct scope *scope = new_scope(parser, statement->scope);
    scope->name = name;
    *LIST_PUSH(parser->arena, &parser->outline->ambients) = scope;
    read_block(parser, scope, true);
}

/* `namespace a.b {}` is `b` inside `a`. */
static void read_namespace(struct parser *parser, struct statement statement, const uint8_t *start)
{
    struct lexer *lexer = &parser->lexer;
    struct declaration *space = declare(parser, &statement, DECLARED_NAMESPACE, lexer->token.text);
    lexer_next(lexer);
    space->head = lexer_since(lexer, start);
    space->body = new_scope(parser, statement.scope);
    if (!lexer_take(lexer, '.')) {
        read_block(parser, space->body, statement.ambient);
    } else if (lexer_enter(lexer)) {
        statement.scope = space->body;
        statement.exported = true;
        read_namespace(parser, statement, start);
        lexer_leave(lexer);
    }
    space->text = lexer_since(lexer, start);
}

/* `{a, b: c}` or `[a, b]`, which only a source file has. */
static void read_pattern(struct parser *parser, const struct statement *statement,
                         enum declared kind)
{
    struct lexer *lexer = &parser->lexer;
    size_t depth = 0;
    do {
        struct token token = lexer->token;
        bool is_default = lexer->previous.kind == '=';
        depth += token.kind == '{' || token.kind == '[';
        depth -= token.kind == '}' || token.kind == ']';
        lexer_next(lexer);
        if (token.kind == TOKEN_WORD && !is_default && lexer->token.kind < TOKEN_WORD &&
            strchr(",}]=", lexer->token.kind)) {
            struct declaration *variable = declare(parser, statement, kind, token.text);
            variable->head = variable->text = token.text;
        }
    } while (depth && lexer->token.kind != TOKEN_END);
}

static void read_variables(struct parser *parser, const struct statement *statement,
                           enum declared kind)
{
    struct lexer *lexer = &parser->lexer;
    do {
        struct declaration *variable = NULL;
        if (lexer->token.kind == TOKEN_WORD) {
            variable = declare(parser, statement, kind, lexer->token.text);
            lexer_next(lexer);
        } else if (lexer->token.kind == '{' || lexer->token.kind == '[') {
            read_pattern(parser, statement, kind);
        }
        extent_skip(lexer, EXTENT_TO_COMMA, NULL);
        if (variable)
            variable->head = variable->text = lexer_since(lexer, variable->name.data);
    } while (lexer_take(lexer, ','));
}

static void read_named(struct parser *parser, const struct statement *statement, enum declared kind,
                       const uint8_t *start)
{
    struct lexer *lexer = &parser->lexer;
    lexer_take(lexer, '*');
    bool named = lexer->token.kind == TOKEN_WORD && !token_is(&lexer->token, "extends");
    struct declaration *declaration =
        declare(parser, statement, kind, named ? lexer->token.text : BYTES("default"));
    if (named)
        lexer_next(lexer);
    extent_skip(lexer, EXTENT_FROM_START | (kind == DECLARED_TYPE ? 0 : EXTENT_TO_BODY), NULL);
    declaration->head = lexer_since(lexer, start);
    if (lexer->token.kind == '{')
        lexer_skip_block(lexer);
    declaration->text = kind == DECLARED_FUNCTION ? declaration->head : lexer_since(lexer, start);
}

static bool kind_of_keyword(const struct token *token, enum declared *kind)
{
    static const struct {
        const char *word;
        enum declared kind;
    } keywords[] = {
        {"interface", DECLARED_INTERFACE}, {"type", DECLARED_TYPE},
        {"function", DECLARED_FUNCTION},   {"const", DECLARED_CONST},
        {"class", DECLARED_CLASS},         {"enum", DECLARED_ENUM},
        {"let", DECLARED_VARIABLE},        {"var", DECLARED_VARIABLE},
        {"namespace", DECLARED_NAMESPACE}, {"module", DECLARED_NAMESPACE},
    };
    for (size_t i = 0; token->kind == TOKEN_WORD && i < COUNT_OF(keywords); i++) {
        *kind = keywords[i].kind;
        if (token->text.data[0] == (uint8_t)keywords[i].word[0] &&
            token_is(token, keywords[i].word))
            return true;
    }
    return false;
}

/* False, with at most some words taken, if the statement declares nothing. */
static bool read_declaration(struct parser *parser, struct statement *statement)
{
    struct lexer *lexer = &parser->lexer;
    statement->ambient |= lexer_take_word(lexer, "declare");
    const uint8_t *start = lexer->token.text.data;
    if (!lexer_take_word(lexer, "abstract"))
        lexer_take_word(lexer, "async");
    if (token_is(&lexer->token, "global") && lexer_peek(lexer).kind == '{') {
        lexer_next(lexer);
        read_ambient(parser, statement, BYTES(""));
        return true;
    }
    enum declared kind;
    if (!kind_of_keyword(&lexer->token, &kind) || (statement->is_default && kind >= DECLARED_TYPE))
        return false;
    lexer_next(lexer);
    if (kind == DECLARED_CONST && lexer_take_word(lexer, "enum"))
        kind = DECLARED_ENUM;

    if (kind == DECLARED_CONST || kind == DECLARED_VARIABLE)
        read_variables(parser, statement, kind);
    else if (kind == DECLARED_NAMESPACE && lexer->token.kind == TOKEN_STRING)
        read_ambient(parser, statement, take_text(parser));
    else if (kind > DECLARED_FUNCTION && lexer->token.kind != TOKEN_WORD)
        return false;
    else if (kind == DECLARED_NAMESPACE)
        read_namespace(parser, *statement, start);
    else
        read_named(parser, statement, kind, start);
    return true;
}

static void read_statement(struct parser *parser, struct scope *scope, bool ambient)
{
    struct lexer *lexer = &parser->lexer;
    struct statement statement = {scope, lexer->token.doc, .ambient = ambient};
    statement.exported = lexer_take_word(lexer, "export");
    if (statement.exported) {
        parser->outline->is_module |= !scope->parent;
        statement.is_default = lexer_take_word(lexer, "default");
        if (!statement.is_default && read_export_list(parser, &statement))
            return;
    }
    if (statement.exported && lexer_take(lexer, '='))
        read_assignment(parser, statement, BYTES(OUTLINE_ASSIGNED));
    else if (token_is(&lexer->token, "import") && lexer_peek(lexer).kind != '(' &&
             lexer_take(lexer, TOKEN_WORD))
        read_import(parser, &statement);
    else if (read_declaration(parser, &statement))
        return;
    else if (statement.is_default)
        read_assignment(parser, statement, BYTES("default"));
    else
        extent_skip(lexer, EXTENT_FROM_START, NULL);
}

static void read_statements(struct parser *parser, struct scope *scope, bool ambient)
{
    struct lexer *lexer = &parser->lexer;
    while (lexer->token.kind != TOKEN_END && lexer->token.kind != '}')
        if (!lexer_take(lexer, ';'))
            read_statement(parser, scope, ambient);
}

/* The value of `name="..."` in a directive. */
static bool find_attribute(struct bytes directive, const char *name, struct bytes *value)
{
    for (struct lexer lexer = lexer_glance(directive, 0); lexer.token.kind; lexer_next(&lexer)) {
        if (lexer_take_word(&lexer, name) && lexer_take(&lexer, '=')) {
            *value = token_content(&lexer.token);
            return lexer.token.kind == TOKEN_STRING;
        }
    }
    return false;
}

static void read_directives(struct parser *parser, struct bytes preamble)
{
    struct outline *outline = parser->outline;
    for (struct bytes line, value; bytes_line(&preamble, &line);) {
        line = bytes_trim(line);
        if (!bytes_consume(&line, BYTES("///")) ||
            !bytes_starts(bytes_trim(line), BYTES("<reference")))
            continue;
        if (find_attribute(line, "path", &value))
            *LIST_PUSH(parser->arena, &outline->references) = value;
        else if (find_attribute(line, "types", &value))
            *LIST_PUSH(parser->arena, &outline->imports) = value;
    }
}

bool outline_read(struct arena *arena, const char *path, struct bytes text, struct outline *outline,
                  struct error *error)
{
    bool ambient = module_path_is_declaration(bytes_str(path));
    *outline = (struct outline){path, {outline, .line = 1, .exports_all = ambient}};
    size_t start = syntax_start(text);
    struct parser parser = {arena, outline, lexer_at(text, start), {text, 1}};
    struct lexer *lexer = &parser.lexer;
    read_directives(&parser, syntax_span(&lexer->syntax, start, lexer->at));
    do {
        read_statements(&parser, &outline->top, ambient);
        if (lexer->token.kind == '}' && !parser.stray_line)
            parser.stray_line = line_here(&parser);
    } while (lexer_take(lexer, '}'));

    if (!limit_allows(LIMIT_DEPTH, lexer->too_deep ? UINT64_MAX : 0, error) ||
        !limit_allows(LIMIT_EXPORTS, parser.declared, error))
        return false;
    if (parser.stray_line)
        return error_set(error, "line %zu: this \"}\" closes nothing", parser.stray_line);
    return !lexer->syntax.unclosed ||
           error_set(error, "a bracket, string or comment is never closed");
}
