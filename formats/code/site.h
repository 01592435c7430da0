/* The code around a known word. Looking around is bounded, so that time stays linear. */
#pragma once

#include "formats/code/lexer.h"
#include "formats/code/scanner.h"

/* How far into a call's arguments to look. */
enum { ARGUMENT_TOKENS = 24 };

/* A known word, and what stands before it. */
struct site {
    struct scanner *scanner;
    const struct known_word *word;
    size_t start, end;
    bool is_member;     /* it follows a dot */
    struct bytes owner; /* the name before the dot, if it is a name */
    size_t owner_end;
    size_t before; /* the end of the token before the word, or before its owner */
};

static inline uint8_t site_byte_before(const struct scanner *scanner, size_t end)
{
    return syntax_byte(&scanner->syntax, end - 1);
}

struct site site_at(struct scanner *scanner, const struct known_word *word, size_t start,
                    size_t end);
/* Whether the word stands on one of the objects that the vocabulary gives it. */
bool site_has_owner(const struct site *site);
struct bytes site_word_before(const struct site *site);

/* A token's content, unescaped; a detail is clipped, and empty unless the token is a literal. */
struct bytes site_literal(struct scanner *scanner, const struct token *token);
struct bytes site_detail(struct scanner *scanner, const struct token *token);

/* Short forms of scanner_note. */
void site_note(struct scanner *scanner, enum topic topic, struct bytes name, size_t offset);
void site_note_word(const struct site *site, struct bytes detail);

/* Moves to the first argument of `f(x)`, `f?.(x)` or `(0, f)(x)`. False if there is no call. */
bool site_enter_call(const struct site *site, struct lexer *ahead, bool *detached);
/* Moves to the next token of a call's arguments. False at the end of them. */
bool site_next_in_call(struct lexer *ahead, int *depth, int *budget);
/* Whether what looks like a call, with `ahead` at its first argument, defines a function. */
bool site_defines(const struct site *site, struct lexer ahead);
/* The name or `{pattern}` that is assigned the expression after `before`; else an empty range. */
size_t site_target_start(const struct syntax *syntax, size_t before, size_t *end);
