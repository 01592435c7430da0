#include "formats/code/lexer.h"

#include "formats/base/limits.h"
#include "formats/code/search.h"

static size_t skip_template(struct lexer *lexer, size_t at);

bool lexer_enter(struct lexer *lexer)
{
    if (lexer->depth < limit_of(LIMIT_DEPTH)) {
        lexer->depth++;
        return true;
    }
    lexer->too_deep = true;
    lexer->at = lexer->syntax.text.size;
    lexer->token.kind = TOKEN_END;
    return false;
}

/* The offset of the "}" that closes a block whose content starts at `at`; else the size. */
static size_t block_end(struct lexer *lexer, size_t at)
{
    struct syntax *syntax = &lexer->syntax;
    for (size_t depth = 1;;) {
        at = search_any(syntax->text, at, BYTES("{}/\"'`"));
        uint8_t byte = syntax_byte(syntax, at);
        if (!byte) {
            syntax->unclosed = true;
            return at;
        }
        if (byte == '}' && --depth == 0)
            return at;
        depth += byte == '{';
        at = byte == '{' || byte == '}' ? at + 1
             : byte == '/'              ? syntax_skip_slash(syntax, at)
             : byte == '`'              ? skip_template(lexer, at)
                                        : syntax_skip_string(syntax, at);
    }
}

static size_t skip_template(struct lexer *lexer, size_t at)
{
    if (!lexer_enter(lexer))
        return lexer->syntax.text.size;
    bool open;
    at = syntax_skip_template(&lexer->syntax, at, &open);
    while (open)
        at = syntax_skip_template(&lexer->syntax, block_end(lexer, at), &open);
    lexer_leave(lexer);
    return at;
}

/* Moves over space and comments, and notes in the token what it crossed. */
static size_t skip_trivia(struct lexer *lexer, size_t at)
{
    struct syntax *syntax = &lexer->syntax;
    while (at < syntax->text.size) {
        uint8_t byte = syntax->text.data[at];
        if (byte <= ' ') {
            lexer->token.starts_line |= byte == '\n';
            at++;
            continue;
        }
        size_t end = byte == '/'    ? syntax_skip_comment(syntax, at)
                     : byte >= 0x80 ? at + syntax_wide_space(syntax, at)
                                    : at;
        if (end == at)
            break;
        struct bytes crossed = syntax_span(syntax, at, end);
        if (bytes_starts(crossed, BYTES("/**")))
            lexer->token.doc = crossed;
        if (!lexer->token.starts_line)
            lexer->token.starts_line = bytes_until(crossed, '\n').size < crossed.size;
        at = end;
    }
    return at;
}

/* Sets the kind of the token at `at`, and gives its end. */
static size_t read_token(struct lexer *lexer, size_t at)
{
    struct syntax *syntax = &lexer->syntax;
    uint8_t byte = syntax_byte(syntax, at);
    int kind = byte;
    size_t end = at + (byte != 0);
    if (syntax_is_word(byte)) {
        kind = TOKEN_WORD;
        end = syntax_word_end(syntax, end);
    } else if (byte == '"' || byte == '\'') {
        kind = TOKEN_STRING;
        end = syntax_skip_string(syntax, at);
    } else if (byte == '`') {
        bool open;
        end = syntax_skip_template(syntax, at, &open);
        kind = open ? TOKEN_TEMPLATE : TOKEN_STRING;
        if (open && !lexer->glance)
            end = skip_template(lexer, at);
    } else if (byte == '/' && !lexer->glance) {
        end = syntax_skip_slash(syntax, at);
        kind = end > at + 1 ? TOKEN_REGEX : kind;
    } else if (byte == '=' && syntax_byte(syntax, end) == '>') {
        kind = TOKEN_ARROW;
        end++;
    }
    lexer->token.kind = kind;
    return end;
}

void lexer_next(struct lexer *lexer)
{
    if (lexer->glance && (lexer->token.kind == TOKEN_TEMPLATE || lexer->token.kind == '/'))
        lexer->at = lexer->syntax.text.size;
    lexer->previous = lexer->token;
    lexer->token = (struct token){0};
    size_t start = skip_trivia(lexer, lexer->at);
    lexer->at = read_token(lexer, start);
    lexer->token.text = syntax_span(&lexer->syntax, start, lexer->at);
}

static struct lexer start(struct bytes text, size_t at, bool glance)
{
    struct lexer lexer = {.syntax.text = text, .at = at, .glance = glance};
    lexer_next(&lexer);
    return lexer;
}

struct lexer lexer_at(struct bytes text, size_t at)
{
    return start(text, at, false);
}

struct lexer lexer_glance(struct bytes text, size_t at)
{
    return start(text, at, true);
}

struct token lexer_peek(const struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    ahead.glance = true;
    lexer_next(&ahead);
    return ahead.token;
}

void lexer_skip_block(struct lexer *lexer)
{
    lexer->at = block_end(lexer, lexer->at);
    lexer_next(lexer);
    lexer_next(lexer);
}

struct bytes token_content(const struct token *token)
{
    if (token->kind != TOKEN_STRING)
        return token->text;
    struct bytes content = bytes_from(token->text, 1);
    if (bytes_ends(content, bytes_first(token->text, 1)))
        content.size--;
    return content;
}

struct bytes lexer_since(const struct lexer *lexer, const uint8_t *start)
{
    struct bytes last = lexer->previous.text;
    bool moved = last.data && last.data >= start;
    return bytes_of(start, moved ? (size_t)(last.data - start) + last.size : 0);
}
