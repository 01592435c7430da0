#include "formats/code/extent.h"

#include <ctype.h>

static bool can_end(const struct token *token)
{
    switch (token->kind) {
    case TOKEN_WORD:
        return !islower(token->text.data[0]) ||
               !syntax_is_one_of(token->text, "extends implements keyof typeof readonly infer is "
                                              "new as satisfies in unique await");
    case TOKEN_STRING:
    case TOKEN_TEMPLATE:
    case TOKEN_REGEX:
    case ')':
    case ']':
    case '}':
    case '>':
        return true;
    default:
        return false;
    }
}

/* Whether the first token of a line carries on from the line above. */
static bool carries_on(const struct lexer *lexer)
{
    int kind = lexer->token.kind;
    if (kind != TOKEN_WORD)
        return kind == TOKEN_ARROW || (kind < TOKEN_WORD && strchr("|&?:.,=>{", kind));
    if (!syntax_is_one_of(lexer->token.text, "extends implements"))
        return false;
    /* Unless it is a member of that name. */
    kind = lexer_peek(lexer).kind;
    return kind != ':' && kind != '?' && kind != '(' && kind != '<';
}

static bool is_end(const struct lexer *lexer, unsigned flags, size_t angles)
{
    const struct token *token = &lexer->token;
    if (token->kind == ';')
        return true;
    if (!angles && ((token->kind == ',' && flags & EXTENT_TO_COMMA) ||
                    (token->kind == '=' && flags & EXTENT_TO_EQUALS) ||
                    (token->kind == '{' && flags & EXTENT_TO_BODY && can_end(&lexer->previous))))
        return true;
    if (flags & EXTENT_FROM_START)
        return false;
    if (token_is(token, "export"))
        return lexer->previous.kind != '.';
    return token->starts_line && can_end(&lexer->previous) && !carries_on(lexer);
}

/* Whether a "<" opens type arguments, rather than shifting or comparing in an initialiser. */
static bool opens_angle(const struct lexer *lexer, size_t angles)
{
    const struct token *last = &lexer->previous;
    if (last->kind == '<')
        return angles > 0;
    uint8_t next = syntax_byte(&lexer->syntax, lexer->at);
    bool spaced = syntax_byte(&lexer->syntax, lexer->at - 2) == ' ' &&
                  (next == ' ' || next == '<' || next == '=');
    return !(can_end(last) && spaced) && !(last->kind == TOKEN_WORD && isdigit(last->text.data[0]));
}

void extent_skip(struct lexer *lexer, unsigned flags, const struct block_reader *blocks)
{
    size_t brackets = 0;
    size_t angles = 0;
    for (int kind; (kind = lexer->token.kind) != TOKEN_END && kind != '}';) {
        if (!brackets && is_end(lexer, flags, angles))
            return;
        flags &= ~(unsigned)EXTENT_FROM_START;
        brackets += kind == '(' || kind == '[';
        brackets -= brackets && (kind == ')' || kind == ']');
        angles += !brackets && kind == '<' && opens_angle(lexer, angles);
        angles -= !brackets && angles && kind == '>';
        if (kind != '{')
            lexer_next(lexer);
        else if (blocks)
            blocks->read(lexer, blocks->context);
        else
            lexer_skip_block(lexer);
    }
    lexer->syntax.unclosed |= brackets > 0;
}

void extent_skip_brackets(struct lexer *lexer)
{
    size_t depth = 0;
    do {
        int kind = lexer->token.kind;
        depth += kind == '(' || kind == '[';
        depth -= kind == ')' || kind == ']';
        lexer_next(lexer);
    } while (depth && lexer->token.kind != TOKEN_END);
}

struct bytes extent_take_name(struct lexer *lexer)
{
    const uint8_t *start = lexer->token.text.data;
    while (lexer_take(lexer, TOKEN_WORD) && lexer_take(lexer, '.'))
        ;
    return lexer_since(lexer, start);
}
