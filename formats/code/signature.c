#include "formats/code/signature.h"

#include "formats/code/lexer.h"
#include "formats/code/search.h"

enum {
    LONGEST_SUMMARY = 240,
    PAST_THE_CUT = 16, /* what a condensed summary keeps to show that there is more */
};

struct bytes signature_clip(struct arena *arena, struct bytes text, size_t most)
{
    if (text.size <= most)
        return text;
    while (most && (text.data[most] & 0xc0) == 0x80)
        most--;
    uint8_t *clipped = arena_alloc(arena, most + sizeof "…", 1);
    memcpy(mempcpy(clipped, text.data, most), "…", sizeof "…");
    return bytes_of(clipped, most + sizeof "…" - 1);
}

/* A line that fills up and then takes no more. */
struct line {
    uint8_t data[SIGNATURE_LONGEST + 1];
    size_t size;
};

static void add(struct line *line, struct bytes text)
{
    text = bytes_first(text, sizeof line->data - line->size);
    if (text.data)
        memcpy(line->data + line->size, text.data, text.size);
    line->size += text.size;
}

static struct bytes keep(struct arena *arena, const struct line *line, size_t most)
{
    return signature_clip(arena, arena_copy(arena, bytes_of(line->data, line->size)), most);
}

static bool wants_space(const struct lexer *lexer)
{
    const struct token *last = &lexer->previous;
    int next = lexer->token.kind;
    return last->kind && last->text.data + last->text.size != lexer->token.text.data &&
           last->kind != '(' && last->kind != '[' && last->kind != '<' && next != ')' &&
           next != ']' && next != '>' && next != ',' && next != ';';
}

struct bytes signature_of(struct arena *arena, struct bytes code)
{
    struct line line;
    line.size = 0;
    for (struct lexer lexer = lexer_at(code, 0); lexer.token.kind && line.size < sizeof line.data;
         lexer_next(&lexer)) {
        if (lexer.previous.kind == ',' && lexer.token.kind == ')')
            line.size--;
        if (wants_space(&lexer))
            add(&line, BYTES(" "));
        add(&line, lexer.token.text);
    }
    return keep(arena, &line, SIGNATURE_LONGEST);
}

/* Where the tag is, or BYTES_NOT_FOUND. */
static size_t deprecated_at(struct bytes text)
{
    for (size_t at = 0; (at = search_pair(text, at, '@', 'd')) < text.size; at++)
        if (bytes_starts(bytes_from(text, at), BYTES("@deprecated")) &&
            (at == 0 || text.data[at - 1] <= ' ' || text.data[at - 1] == '*'))
            return at;
    return BYTES_NOT_FOUND;
}

/* Where the first sentence of a line ends, or BYTES_NOT_FOUND. "e.g. this" is no end. */
static size_t sentence_end(struct bytes text)
{
    for (size_t at = 0; text.data && (at = search_any(text, at, BYTES("."))) < text.size; at++) {
        bool abbreviation = at >= 2 && text.data[at - 2] == '.';
        if (!abbreviation && (at + 1 == text.size || text.data[at + 1] == ' '))
            return at + 1;
    }
    return BYTES_NOT_FOUND;
}

/* The text up to a blank line or a tag, or only its first sentence. */
static void read_paragraph(struct line *out, struct bytes text, bool one_sentence)
{
    out->size = 0;
    for (struct bytes line; out->size <= LONGEST_SUMMARY && bytes_line(&text, &line);) {
        line = bytes_trim(line);
        if (bytes_consume(&line, BYTES("*")))
            line = bytes_trim(line);
        if (bytes_starts(line, BYTES("@")) || (!line.size && out->size))
            break;
        if (out->size)
            add(out, BYTES(" "));
        size_t tag = deprecated_at(line);
        tag = tag == BYTES_NOT_FOUND ? tag : tag - 1;
        size_t end = one_sentence ? sentence_end(bytes_first(line, tag)) : BYTES_NOT_FOUND;
        end = end < tag ? end : tag;
        add(out, bytes_first(line, end));
        if (end != BYTES_NOT_FOUND)
            break;
    }
}

static struct bytes paragraph(struct arena *arena, struct bytes text, bool one_sentence)
{
    struct line out;
    read_paragraph(&out, text, one_sentence);
    return keep(arena, &out, LONGEST_SUMMARY);
}

static struct bytes comment_content(struct bytes comment)
{
    return bytes_from(bytes_first(comment, comment.size - 2), 3);
}

struct doc_comment signature_doc(struct arena *arena, struct bytes comment)
{
    if (comment.size <= BYTES("/***/").size)
        return (struct doc_comment){0};
    comment = comment_content(comment);
    struct doc_comment doc = {.summary = paragraph(arena, comment, true)};
    size_t tag = deprecated_at(comment);
    doc.deprecated = tag != BYTES_NOT_FOUND;
    if (doc.deprecated)
        doc.deprecation = paragraph(arena, bytes_from(comment, tag + strlen("@deprecated")), false);
    return doc;
}

static void add_comment(struct buffer *out, struct bytes comment)
{
    if (comment.size <= BYTES("/***/").size || comment.data[1] != '*' || comment.data[2] != '*' ||
        !bytes_ends(comment, BYTES("*/")) || deprecated_at(comment) != BYTES_NOT_FOUND) {
        buffer_add(out, comment);
        return;
    }
    struct line summary;
    read_paragraph(&summary, comment_content(comment), true);
    buffer_add(out, BYTES("/*** "));
    buffer_add(out,
               bytes_first(bytes_of(summary.data, summary.size), LONGEST_SUMMARY + PAST_THE_CUT));
    size_t lines = syntax_line(&(struct line_counter){comment}, comment.data + comment.size);
    memcpy((uint8_t *)memset(buffer_reserve(out, lines + 2), '\n', lines) + lines, "*/", 2);
    out->size += lines + 2;
}

/* The end of the string, template, comment or regular expression at `at`, or of the slash. */
static size_t literal_end(struct lexer *lexer, size_t at)
{
    uint8_t byte = lexer->syntax.text.data[at];
    if (byte == '/')
        return syntax_skip_slash(&lexer->syntax, at);
    lexer->at = at;
    lexer_next(lexer);
    return lexer->at;
}

void signature_condense(struct buffer *out, struct bytes text)
{
    struct lexer lexer = {.syntax.text = text};
    size_t copied = 0;
    for (size_t at = syntax_start(text);
         (at = search_any(text, at, BYTES("\n/\"'`"))) < text.size;) {
        size_t start = at;
        if (text.data[at] == '\n') {
            buffer_add(out, syntax_span(&lexer.syntax, copied, ++at));
            while (at < text.size && (text.data[at] == ' ' || text.data[at] == '\t'))
                at++;
            copied = at;
            continue;
        }
        at = literal_end(&lexer, at);
        if (text.data[start] == '/') {
            buffer_add(out, syntax_span(&lexer.syntax, copied, start));
            add_comment(out, syntax_span(&lexer.syntax, start, at));
            copied = at;
        }
    }
    buffer_add(out, bytes_from(text, copied));
}
