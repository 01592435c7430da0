#include "reports/html/markup.h"

#include "formats/base/memory.h"

#include <stdlib.h>

enum { NARROW_COLUMN = 28 };

static const char *const tone_classes[] = {
    [TONE_PLAIN] = "",    [TONE_QUIET] = "quiet", [TONE_GOOD] = "good",
    [TONE_WARN] = "warn", [TONE_BAD] = "bad",
};

/* The headings of columns, and the labels of fields, that hold code or names and not prose. */
static const char *const literal_columns[] = {"Path",   "Place", "Rule",      "SHA-256", "Mode",
                                              "Target", "Test",  "Signature", NULL};
static const char *const literal_fields[] = {"SHA-256", "SHA-512", "SHA-1", "Integrity", NULL};

static void escape(struct buffer *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "&<>\"'");
        buffer_add(out, bytes_of(text, plain));
        text += plain;
        if (*text == '<' || *text == '>' || *text == '&')
            buffer_add_text(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else if (*text)
            buffer_add_text(out, *text == '"' ? "&quot;" : "&#39;");
        text += *text != '\0';
    }
}

void markup_fill(struct buffer *out, const char *markup, ...)
{
    va_list args;
    va_start(args, markup);
    for (const char *hole; (hole = strchr(markup, '$')); markup = hole + 1) {
        buffer_add(out, bytes_of(markup, (size_t)(hole - markup)));
        escape(out, va_arg(args, const char *));
    }
    va_end(args);
    buffer_add_text(out, markup);
}

static void write_span(struct buffer *out, const struct span *span)
{
    if (span->tone == TONE_PLAIN || !*span->text)
        escape(out, span->text);
    else
        markup_fill(out, "<span class=\"$\">$</span>", tone_classes[span->tone], span->text);
}

static void write_spans(struct buffer *out, const struct block *block)
{
    for (size_t i = 0; i < block->spans.count; i++)
        write_span(out, &block->spans.items[i]);
}

static bool is_among(const char *heading, const char *const *list)
{
    while (*list && strcmp(heading, *list) != 0)
        list++;
    return *list != NULL;
}

/* A column of short values is never wrapped, which leaves the width to the others. */
static const char *cell_tag(const struct block *table, size_t column)
{
    static const char *const tags[2][2] = {{"<td>", "<td class=\"code\">"},
                                           {"<td class=\"long\">", "<td class=\"long code\">"}};
    bool wide = false;
    for (size_t i = column + table->columns; i < table->spans.count && !wide; i += table->columns)
        wide = strlen(table->spans.items[i].text) > NARROW_COLUMN;
    return tags[wide][is_among(table->spans.items[column].text, literal_columns)];
}

static void write_headings(struct buffer *out, const struct block *table)
{
    bool headed = false;
    for (size_t column = 0; column < table->columns; column++)
        headed |= *table->spans.items[column].text != '\0';
    if (!headed)
        return;
    buffer_add_text(out, "<thead><tr>");
    for (size_t column = 0; column < table->columns; column++)
        markup_fill(out, "<th scope=\"col\">$</th>", table->spans.items[column].text);
    buffer_add_text(out, "</tr></thead>\n");
}

/* Cells and rows go without their optional end tags, which would be a fifth of a large page. */
static void write_table(struct buffer *out, const struct block *table)
{
    const char **tags = memory_zeroed(table->columns, sizeof *tags);
    for (size_t column = 0; column < table->columns; column++)
        tags[column] = cell_tag(table, column);
    buffer_add_text(out, "<div class=\"table\"><table>");
    write_headings(out, table);
    buffer_add_text(out, "<tbody>");
    for (size_t i = table->columns; table->columns && i < table->spans.count; i++) {
        if (i % table->columns == 0)
            buffer_add_text(out,
                            i / table->columns > MARKUP_FOLD ? "\n<tr class=\"off\">" : "\n<tr>");
        buffer_add_text(out, tags[i % table->columns]);
        write_span(out, &table->spans.items[i]);
    }
    buffer_add_text(out, "</tbody></table></div>\n");
    free(tags);
}

static void write_code(struct buffer *out, const char *text)
{
    struct buffer line = {0};
    bool patch = strstr(text, "\n@@ ") || bytes_starts(bytes_str(text), BYTES("@@ "));
    struct bytes rest = bytes_str(text);
    buffer_add_text(out, "<pre>\n");
    for (struct bytes piece; bytes_line(&rest, &piece); line.size = 0) {
        buffer_add(&line, piece);
        const char *whole = buffer_string(&line);
        const char *markup = "$\n";
        if (patch && (*whole == '+' || *whole == '-'))
            markup = *whole == '+' ? "<ins>$</ins>\n" : "<del>$</del>\n";
        markup_fill(out, markup, whole);
    }
    buffer_add_text(out, "</pre>\n");
    buffer_free(&line);
}

/* A run of fields is one list. Returns how many blocks it took. */
static size_t write_fields(struct buffer *out, const struct block *blocks, size_t count)
{
    size_t i = 0;
    buffer_add_text(out, "<dl>");
    for (; i < count && blocks[i].type == BLOCK_FIELD; i++) {
        if (i == 0 || *blocks[i].label)
            markup_fill(out, i ? "</div>\n<div><dt>$</dt>" : "<div><dt>$</dt>", blocks[i].label);
        buffer_add_text(out,
                        is_among(blocks[i].label, literal_fields) ? "<dd class=\"code\">" : "<dd>");
        write_spans(out, &blocks[i]);
        buffer_add_text(out, "</dd>");
    }
    buffer_add_text(out, "</div></dl>\n");
    return i;
}

void markup_blocks(struct buffer *out, const struct page *page, size_t start, size_t end)
{
    for (size_t i = start; i < end;) {
        const struct block *block = &page->blocks.items[i];
        if (block->type == BLOCK_FIELD) {
            i += write_fields(out, block, end - i);
            continue;
        }
        if (block->type == BLOCK_TABLE) {
            write_table(out, block);
        } else if (block->type == BLOCK_CODE) {
            write_code(out, block->spans.items[0].text);
        } else {
            buffer_add_text(out, "<p>");
            write_spans(out, block);
            buffer_add_text(out, "</p>\n");
        }
        i++;
    }
}
