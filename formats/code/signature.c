#include "formats/code/signature.h"

#include "formats/base/buffer.h"
#include "formats/code/lexer.h"
#include "formats/code/search.h"

enum { LONGEST_SUMMARY = 240 };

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
static struct bytes paragraph(struct arena *arena, struct bytes text, bool one_sentence)
{
    struct line out;
    out.size = 0;
    for (struct bytes line; out.size <= LONGEST_SUMMARY && bytes_line(&text, &line);) {
        line = bytes_trim(line);
        if (bytes_consume(&line, BYTES("*")))
            line = bytes_trim(line);
        if (bytes_starts(line, BYTES("@")) || (!line.size && out.size))
            break;
        if (out.size)
            add(&out, BYTES(" "));
        size_t tag = bytes_find(line, BYTES(" @deprecated"));
        size_t end = one_sentence ? sentence_end(bytes_first(line, tag)) : BYTES_NOT_FOUND;
        end = end < tag ? end : tag;
        add(&out, bytes_first(line, end));
        if (end != BYTES_NOT_FOUND)
            break;
    }
    return keep(arena, &out, LONGEST_SUMMARY);
}

struct doc_comment signature_doc(struct arena *arena, struct bytes comment)
{
    if (comment.size <= BYTES("/***/").size)
        return (struct doc_comment){0};
    comment = bytes_from(bytes_first(comment, comment.size - 2), 3);
    struct doc_comment doc = {.summary = paragraph(arena, comment, true)};
    size_t tag = bytes_find(comment, BYTES("@deprecated"));
    doc.deprecated = tag != BYTES_NOT_FOUND &&
                     (tag == 0 || comment.data[tag - 1] <= ' ' || comment.data[tag - 1] == '*');
    if (doc.deprecated)
        doc.deprecation = paragraph(arena, bytes_from(comment, tag + strlen("@deprecated")), false);
    return doc;
}
