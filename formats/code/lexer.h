/*
 * Tokens of JavaScript, TypeScript and C. A copy of a lexer reads ahead without moving the
 * original.
 */
#pragma once

#include "formats/code/syntax.h"

/* Any other token is one byte of punctuation, and that byte is its kind. */
enum {
    TOKEN_END = 0,
    TOKEN_WORD = 256, /* a name, keyword or number */
    TOKEN_STRING,     /* also a template without substitutions */
    TOKEN_TEMPLATE,
    TOKEN_REGEX,
    TOKEN_ARROW,
};

struct token {
    int kind;
    bool starts_line;
    struct bytes text;
    struct bytes doc; /* the last documentation comment before it */
};

struct lexer {
    struct syntax syntax;
    struct token token;
    struct token previous;
    size_t at;      /* the end of `token` */
    unsigned depth; /* see lexer_enter */
    bool too_deep;
    /*
     * For a look at the next few tokens, which must stay cheap: the input ends after a slash, and
     * after a template's text before its first substitution.
     */
    bool glance;
};

/* Both are at the first token from `at` on. */
struct lexer lexer_at(struct bytes text, size_t at);
struct lexer lexer_glance(struct bytes text, size_t at);

void lexer_next(struct lexer *lexer);
struct token lexer_peek(const struct lexer *lexer);
/* At "{": moves past the matching "}" without making tokens of what lies between. */
void lexer_skip_block(struct lexer *lexer);

/* Counts a level of nesting. Past LIMIT_DEPTH it ends the input and returns false. */
bool lexer_enter(struct lexer *lexer);
static inline void lexer_leave(struct lexer *lexer)
{
    lexer->depth--;
}

static inline bool token_is(const struct token *token, const char *word)
{
    return token->kind == TOKEN_WORD && bytes_is(token->text, word);
}

/* These two move on if the token is the one named. */
static inline bool lexer_take(struct lexer *lexer, int kind)
{
    bool found = lexer->token.kind == kind;
    if (found)
        lexer_next(lexer);
    return found;
}

static inline bool lexer_take_word(struct lexer *lexer, const char *word)
{
    return token_is(&lexer->token, word) && lexer_take(lexer, TOKEN_WORD);
}

/* A string without its quotes; any other token as it is. */
struct bytes token_content(const struct token *token);
/* From `start`, a place in the text, to the end of the previous token. */
struct bytes lexer_since(const struct lexer *lexer, const uint8_t *start);
