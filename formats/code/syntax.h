/*
 * Where JavaScript's strings, templates, comments and regular expressions begin and end. The token
 * reader and the script scanner both move through text with these calls. Offsets never pass the
 * end.
 */
#pragma once

#include "formats/base/arena.h"

struct syntax {
    struct bytes text;
    /* The latest run of comments, with the space before it, so that looking back can cross it. */
    size_t comments_start, comments_end;
    size_t no_regex_until; /* the end of a line in which a regular expression found no end */
    bool unclosed;         /* a string, template or comment had no end */
    bool ran_out;          /* a template or comment took the rest of the text */
    bool doubtful;         /* the latest slash may be of the other kind */
};

/* 0 past the end. */
static inline uint8_t syntax_byte(const struct syntax *syntax, size_t at)
{
    return at < syntax->text.size ? syntax->text.data[at] : 0;
}

static inline struct bytes syntax_span(const struct syntax *syntax, size_t start, size_t end)
{
    return bytes_from(bytes_first(syntax->text, end), start);
}

/* Part of a name or a number. */
extern const bool syntax_word_bytes[256];
static inline bool syntax_is_word(uint8_t byte)
{
    return syntax_word_bytes[byte];
}

/* Where the code starts: after a byte order mark and a "#!" line. */
size_t syntax_start(struct bytes text);
size_t syntax_word_end(const struct syntax *syntax, size_t at);
/* The bytes in a space outside ASCII at `at`, or 0. */
size_t syntax_wide_space(const struct syntax *syntax, size_t at);

/* Each takes the offset of the opening byte and gives the offset after the end. */
size_t syntax_skip_string(struct syntax *syntax, size_t at);
/* From "`", or the "}" of a substitution, through the next "`" or, if `*open`, "${". */
size_t syntax_skip_template(struct syntax *syntax, size_t at, bool *open);
/* Gives `at` if the slash opens no comment. */
size_t syntax_skip_comment(struct syntax *syntax, size_t at);
/* A comment, a regular expression, or only the slash if it divides. */
size_t syntax_skip_slash(struct syntax *syntax, size_t at);

/* A slash read as a regular expression, whatever stands before it; `at + 1` if it has no end. */
size_t syntax_skip_regex(struct syntax *syntax, size_t at);
/* Takes the rest of the line as a comment. */
size_t syntax_skip_line(struct syntax *syntax, size_t at);
/* For "--" at `at`: the start of the "<!--" or "-->" comment that it is in, or BYTES_NOT_FOUND. */
size_t syntax_html_comment(const struct syntax *syntax, size_t at);

/* The end of the last token before `at`. */
size_t syntax_back(const struct syntax *syntax, size_t at);
/* The word that ends at `end`; empty if none does. */
struct bytes syntax_word_before(const struct syntax *syntax, size_t end);

/* A string's content with its escapes undone; a copy only if it has any. */
struct bytes syntax_unescape(struct arena *arena, struct bytes content);
/* True if `word` is among the space-separated `words`. */
bool syntax_is_one_of(struct bytes word, const char *words);

/* Numbers lines as a reader moves forward. Starts as {text, the number of its first line}. */
struct line_counter {
    struct bytes rest;
    size_t line;
};

/* `place` points into the text, and not before the place last asked for. */
size_t syntax_line(struct line_counter *counter, const uint8_t *place);
