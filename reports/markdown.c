/*
 * Backslashes cannot make text inert here: GitHub finds mentions, references and addresses after it
 * has removed them. Only code is left alone, so every word that is not plain prose becomes code.
 */
#include "reports/markdown.h"

#include "reports/views/views.h"

#include <ctype.h>

enum {
    COMMENT_SIZE = 60000, /* GitHub refuses a comment of more than 65,536 characters */
    LONGEST_WORD = 24,
    SHORTEST_FENCE = 3,
};

static bool is_one_of(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_prose(struct bytes word)
{
    if (word.size > LONGEST_WORD || bytes_starts_nocase(word, "www") ||
        bytes_starts_nocase(word, "gh-"))
        return false;
    for (size_t i = 0; i < word.size; i++) {
        uint8_t byte = word.data[i];
        bool in_number =
            i && i + 1 < word.size && isdigit(word.data[i - 1]) && isdigit(word.data[i + 1]);
        if (byte < 0x80 && !isalnum(byte) && !(i && is_one_of(byte, "-'%")) &&
            !(in_number && is_one_of(byte, ".,")))
            return false;
    }
    return true;
}

static void write_word(struct buffer *out, struct bytes word)
{
    if (word.size == 1 && is_one_of(word.data[0], "-+=<>&*/")) {
        buffer_printf(out, "\\%c", word.data[0]);
        return;
    }
    bool bracketed = bytes_starts(word, BYTES("("));
    struct bytes core = bytes_from(word, bracketed);
    const char *closers = bytes_contains(core, BYTES("(")) ? ".,:;" : ".,:;)";
    while (core.size && is_one_of(core.data[core.size - 1], closers))
        core.size--;
    struct bytes tail = bytes_from(word, bracketed + core.size);

    bool starts_line = !out->size || bytes_ends(buffer_bytes(out), BYTES("\n"));
    const char *quote = is_prose(core) ? "" : "`";
    buffer_printf(out, "%s%s%.*s%s", bracketed ? "(" : "", quote, BYTES_ARG(core), quote);
    /* "1." and "1)" would start a list. */
    if (starts_line && core.size && isdigit(core.data[0]) && tail.size &&
        is_one_of(tail.data[0], ".)"))
        buffer_add_byte(out, '\\');
    buffer_add(out, tail);
}

/* A bar would end a table's cell even in code, and a backtick the code, so both stay outside. */
static void write_text(struct buffer *out, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, " |`");
        write_word(out, bytes_of(text, size));
        text += size;
        if (*text) {
            buffer_add_text(out, *text == '|' ? "\\|" : *text == '`' ? "&#96;" : " ");
            text++;
        }
    }
}

/* Leading spaces would make a code block, and trailing ones undo emphasis. */
static void write_trimmed(struct buffer *out, const char *text, const char *emphasis)
{
    struct buffer trimmed = {0};
    buffer_add(&trimmed, bytes_trim(bytes_str(text)));
    if (trimmed.size) {
        buffer_add_text(out, emphasis);
        write_text(out, buffer_string(&trimmed));
        buffer_add_text(out, emphasis);
    }
    buffer_free(&trimmed);
}

/* Spans are joined first, since a word may run across two. The first one's tone is the line's. */
static void write_spans(struct buffer *out, const struct span *spans, size_t count)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&joined, spans[i].text);
    write_trimmed(out, buffer_string(&joined), count && spans[0].tone == TONE_BAD ? "**" : "");
    buffer_free(&joined);
}

struct printer {
    struct buffer *out;
    size_t limit; /* on out->size */
    size_t kept;  /* the end of the last whole piece within the limit */
};

/* Call after each piece that can end the text. False once the text no longer fits. */
static bool fits(struct printer *printer)
{
    if (printer->out->size > printer->limit)
        return false;
    printer->kept = printer->out->size;
    return true;
}

static void write_table(struct printer *printer, const struct block *table)
{
    struct buffer *out = printer->out;
    for (size_t i = 0; i < table->spans.count; i++) {
        buffer_add_text(out, "| ");
        write_spans(out, &table->spans.items[i], 1);
        buffer_add_byte(out, ' ');
        if ((i + 1) % table->columns && i + 1 < table->spans.count)
            continue;
        buffer_add_text(out, "|\n");
        if (i + 1 == table->columns) {
            for (size_t column = 0; column < table->columns; column++)
                buffer_add_text(out, "|---");
            buffer_add_text(out, "|\n");
        } else if (!fits(printer)) {
            return;
        }
    }
}

static void write_fence(struct buffer *out, size_t length)
{
    while (length--)
        buffer_add_byte(out, '`');
    buffer_add_byte(out, '\n');
}

/*
 * Takes half of the room that is left at most, so that a long patch cannot push out the findings.
 */
static void write_code(struct printer *printer, const char *text)
{
    struct buffer *out = printer->out;
    size_t room = out->size < printer->limit ? (printer->limit - out->size) / 2 : 0;
    struct bytes shown = bytes_str(text);
    bool cut = shown.size > room;
    if (cut)
        shown.size = room - bytes_after_last(bytes_first(shown, room), '\n').size;
    size_t fence = SHORTEST_FENCE;
    for (const char *at = text; (at = strchr(at, '`'));) {
        size_t run = strspn(at, "`");
        fence = run < fence ? fence : run + 1;
        at += run;
    }
    write_fence(out, fence);
    for (struct bytes line; bytes_line(&shown, &line);) {
        buffer_add(out, line);
        buffer_add_byte(out, '\n');
    }
    write_fence(out, fence);
    if (cut)
        buffer_add_text(out, "\n**Cut short to fit a comment.** `--verbose` writes everything.\n");
}

static void write_field(struct buffer *out, const struct block *field, bool first)
{
    buffer_add_text(out, first ? "| | |\n|---|---|\n| " : "| ");
    write_trimmed(out, field->label, "**");
    buffer_add_text(out, " | ");
    write_spans(out, field->spans.items, field->spans.count);
    buffer_add_text(out, " |\n");
}

static void write_block(struct printer *printer, const struct block *block, bool continues)
{
    struct buffer *out = printer->out;
    if (!continues && out->size)
        buffer_add_byte(out, '\n');
    switch (block->type) {
    case BLOCK_TITLE:
    case BLOCK_SECTION:
    case BLOCK_LINE:
        if (block->type != BLOCK_LINE)
            buffer_add_text(out, block->type == BLOCK_TITLE ? "## " : "### ");
        write_spans(out, block->spans.items, block->spans.count);
        buffer_add_byte(out, '\n');
        break;
    case BLOCK_FIELD:
        write_field(out, block, !continues);
        break;
    case BLOCK_TABLE:
        write_table(printer, block);
        break;
    case BLOCK_CODE:
        write_code(printer, block->spans.items[0].text);
        break;
    }
}

/* False if the page had to be cut short. */
static bool write_page(struct buffer *out, const struct page *page, size_t limit)
{
    struct printer printer = {out, limit, out->size};
    const struct block *blocks = page->blocks.items;
    for (size_t i = 0; i < page->blocks.count; i++) {
        write_block(&printer, &blocks[i],
                    i && blocks[i].type == BLOCK_FIELD && blocks[i - 1].type == BLOCK_FIELD);
        if (!fits(&printer)) {
            out->size = printer.kept;
            return false;
        }
    }
    return true;
}

void markdown_print(struct buffer *out, const struct page *page)
{
    write_page(out, page, SIZE_MAX);
}

void markdown_render(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    size_t count = json_array_size(documents);
    size_t limit = how->verbose ? SIZE_MAX : out->size + COMMENT_SIZE;
    size_t whole = 0;
    for (bool room = true; room && whole < count; whole += room) {
        struct page page = {0};
        view_document(&page, json_array_get(documents, whole), how->verbose);
        room = write_page(out, &page, limit);
        arena_free(&page.arena);
    }
    if (whole < count)
        buffer_printf(out,
                      "\n**Cut short to fit a comment: %zu of %zu results are not shown in full, "
                      "and may hold findings.** `--verbose` writes everything.\n",
                      count - whole, count);
}
