/* Finds where a statement, member or type ends, by brackets and line ends, without parsing it. */
#pragma once

#include "formats/code/lexer.h"

enum {
    EXTENT_TO_COMMA = 1,
    EXTENT_TO_BODY = 2,
    EXTENT_TO_EQUALS = 4,
    EXTENT_FROM_START = 8, /* nothing of it has been taken yet, so its first token is no end */
};

/* Is called at each "{" on the way, and moves past the matching "}". */
struct block_reader {
    void (*read)(struct lexer *lexer, void *context);
    void *context;
};

/* Stops before ";", an unmatched "}", the next statement, or what `flags` name. */
void extent_skip(struct lexer *lexer, unsigned flags, const struct block_reader *blocks);
/* At "(" or "[": moves past the matching bracket. */
void extent_skip_brackets(struct lexer *lexer);
/* Takes `a.b.c`. Empty if no name is next. */
struct bytes extent_take_name(struct lexer *lexer);
