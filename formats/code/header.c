#include "formats/code/header.h"

#include "formats/base/buffer.h"
#include "formats/base/limits.h"
#include "formats/base/map.h"
#include "formats/code/extent.h"
#include "formats/code/search.h"
#include "formats/code/signature.h"

#include <ctype.h>

#define TYPE_WORDS "void char short int long float double signed unsigned const volatile bool"

/* A statement so far. */
struct prototype {
    const uint8_t *start;
    size_t words;      /* before the current token */
    struct bytes name; /* the best guess yet */
    bool excluded;     /* a typedef, a variable or a static function */
};

/* The end of a directive: the first line end that no backslash or comment carries over. */
static size_t directive_end(struct syntax *syntax, size_t at)
{
    for (;;) {
        at = search_any(syntax->text, at, BYTES("\n\\/\""));
        uint8_t byte = syntax_byte(syntax, at);
        if (!byte || byte == '\n')
            return at;
        size_t end = byte == '"'   ? syntax_skip_string(syntax, at)
                     : byte == '/' ? syntax_skip_comment(syntax, at)
                                   : at + 2 + (syntax_byte(syntax, at + 1) == '\r');
        at = end > at ? end : at + 1;
    }
}

/* A copy with spaces for the directives, which may stand in the middle of a declaration. */
static void blank_directives(struct buffer *out, struct bytes text)
{
    buffer_add(out, text);
    struct syntax syntax = {text};
    for (size_t at = 0; (at = search_any(text, at, BYTES("#/\"'"))) < text.size;) {
        size_t end = text.data[at] == '#'   ? directive_end(&syntax, at)
                     : text.data[at] == '/' ? syntax_skip_comment(&syntax, at)
                                            : syntax_skip_string(&syntax, at);
        for (size_t i = at; text.data[at] == '#' && i < end; i++)
            out->data[i] = text.data[i] == '\n' ? '\n' : ' ';
        at = end > at ? end : at + 1;
    }
}

static bool has_lower_case(struct bytes word)
{
    for (size_t i = 0; i < word.size; i++)
        if (islower(word.data[i]))
            return true;
    return false;
}

/* Macros and attributes take parentheses too. The first name that looks like neither wins. */
static void offer_name(struct prototype *prototype, struct bytes word)
{
    if (syntax_is_one_of(word,
                         TYPE_WORDS " __attribute__ __attribute __declspec __asm__ __asm asm "
                                    "__pragma _Pragma sizeof __typeof__ typeof throw noexcept "
                                    "alignas _Alignas static_assert _Static_assert decltype"))
        return;
    if (!prototype->name.size || (!has_lower_case(prototype->name) && has_lower_case(word)))
        prototype->name = word;
}

static void read_parentheses(struct lexer *lexer, struct prototype *prototype)
{
    struct token before = lexer->previous;
    struct lexer inside = *lexer;
    inside.glance = true;
    extent_skip_brackets(lexer);
    lexer_next(&inside);
    if (lexer->token.kind != '(') {
        if (before.kind == TOKEN_WORD && prototype->words > 1 && inside.token.kind != '*')
            offer_name(prototype, before.text);
        return;
    }
    /*
     * `int (name)(void)` and `int (*name(void))(int)` are functions; `int (*name)(void)` is none.
     */
    bool pointer = false;
    for (; inside.token.kind == '*' || inside.token.kind == TOKEN_WORD; lexer_next(&inside))
        pointer |= inside.token.kind == '*';
    if (inside.previous.kind == TOKEN_WORD && (!pointer || inside.token.kind == '('))
        offer_name(prototype, inside.previous.text);
    else
        prototype->excluded |= !prototype->name.size;
}

/* `int name OF((void))`, where a macro stands for the parameters. */
static bool wraps_parameters(const struct lexer *lexer)
{
    if (has_lower_case(lexer->token.text) || lexer->previous.kind != TOKEN_WORD)
        return false;
    struct lexer ahead = lexer_glance(lexer->syntax.text, lexer->at);
    return lexer_take(&ahead, '(') && ahead.token.kind == '(';
}

/* Reads to the end of a statement. False if that was no ";", so that nothing was declared. */
static bool read_statement(struct lexer *lexer, struct prototype *prototype)
{
    for (bool is_open = false;;) {
        const struct token *token = &lexer->token;
        int kind = token->kind;
        if (kind == '(') {
            read_parentheses(lexer, prototype);
            continue;
        }
        if (kind == '{' && !is_open && lexer->previous.kind != TOKEN_STRING) {
            lexer_skip_block(lexer);
            if (prototype->name.size)
                return false;
            continue;
        }
        if (kind == TOKEN_END || kind == ';' || kind == '{' || kind == '}')
            return kind == ';';
        if (kind == TOKEN_WORD && prototype->words > 1 && wraps_parameters(lexer))
            offer_name(prototype, lexer->previous.text);
        is_open |= token_is(token, "namespace");
        prototype->words += kind == TOKEN_WORD;
        prototype->excluded |=
            (kind == '=' && !prototype->name.size) || kind == ':' ||
            (kind == TOKEN_WORD &&
             syntax_is_one_of(token->text, "typedef static template using operator"));
        lexer_next(lexer);
    }
}

/* Where in a C++ header the names are those of C. */
struct linkage {
    size_t depth;   /* of namespaces and `extern` blocks */
    size_t c_depth; /* that of the outermost `extern "C"` block, or 0 */
};

static void end_statement(struct lexer *lexer, struct linkage *linkage, bool is_extern_c)
{
    if (lexer_take(lexer, '{')) {
        linkage->depth++;
        if (is_extern_c && !linkage->c_depth)
            linkage->c_depth = linkage->depth;
    } else if (lexer_take(lexer, '}')) {
        if (linkage->depth == linkage->c_depth)
            linkage->c_depth = 0;
        linkage->depth -= linkage->depth > 0;
    } else {
        lexer_take(lexer, ';');
    }
}

bool header_read(struct arena *arena, struct bytes text, bool is_cpp, struct header *header,
                 struct error *error)
{
    *header = (struct header){0};
    struct buffer code = {0};
    blank_directives(&code, text);
    struct arena scratch = {0};
    struct map seen = {0};
    struct linkage linkage = {0};
    struct line_counter lines = {buffer_bytes(&code), 1};
    struct lexer lexer = lexer_at(buffer_bytes(&code), 0);
    while (lexer.token.kind != TOKEN_END && seen.count <= limit_of(LIMIT_EXPORTS)) {
        struct prototype prototype = {lexer.token.text.data};
        bool is_extern_c =
            token_is(&lexer.token, "extern") && bytes_is(lexer_peek(&lexer).text, "\"C\"");
        prototype.excluded = is_cpp && !is_extern_c && !linkage.c_depth;
        if (read_statement(&lexer, &prototype) && prototype.name.size && !prototype.excluded &&
            map_add(&scratch, &seen, prototype.name))
            *LIST_PUSH(arena, &header->functions) =
                (struct header_function){arena_copy(arena, prototype.name),
                                         signature_of(arena, lexer_since(&lexer, prototype.start)),
                                         syntax_line(&lines, prototype.name.data)};
        end_statement(&lexer, &linkage, is_extern_c);
    }
    arena_free(&scratch);
    buffer_free(&code);
    return limit_allows(LIMIT_DEPTH, lexer.too_deep ? UINT64_MAX : 0, error) &&
           limit_allows(LIMIT_EXPORTS, header->functions.count, error);
}
