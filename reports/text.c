#include "reports/text.h"

#include "formats/base/memory.h"
#include "reports/views/views.h"

#include <stdlib.h>

enum { INDENT = 2, LABEL_WIDTH = 11, GAP = 2, WIDEST_COLUMN = 60, NARROWEST_WRAP = 24 };

static const char *const BOLD = "1";
static const char *const tone_colours[] = {
    [TONE_PLAIN] = NULL, [TONE_QUIET] = "2",  [TONE_GOOD] = "32",
    [TONE_WARN] = "33",  [TONE_BAD] = "1;31",
};

struct printer {
    struct buffer *out;
    const struct rendering *how;
    size_t column; /* what the line holds so far */
    size_t owed;   /* spaces that are written only if text follows them */
    size_t margin; /* where a wrapped line goes on */
};

static size_t width_of(struct bytes text)
{
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++)
        width += (text.data[i] & 0xc0) != 0x80;
    return width;
}

static void end_line(struct printer *printer)
{
    buffer_add_byte(printer->out, '\n');
    printer->column = printer->owed = 0;
}

/* Goes to `column`, or just past the text if that is already beyond it, and wraps to there. */
static void move_to(struct printer *printer, size_t column, size_t least_gap)
{
    printer->owed = column > printer->column + least_gap ? column - printer->column : least_gap;
    printer->margin = column + NARROWEST_WRAP <= printer->how->columns ? column : 2 * INDENT;
}

static void put(struct printer *printer, const char *colour, struct bytes text)
{
    if (!text.size)
        return;
    printer->column += printer->owed + width_of(text);
    for (; printer->owed; printer->owed--)
        buffer_add_byte(printer->out, ' ');
    if (colour && printer->how->colour)
        buffer_printf(printer->out, "\033[%sm%.*s\033[0m", colour, BYTES_ARG(text));
    else
        buffer_add(printer->out, text);
}

/* The words that fit in `room`, or the first word if none does. */
static struct bytes words_within(struct bytes text, size_t room)
{
    size_t end = 0;
    for (size_t i = 0, width = 0; i <= text.size && (width <= room || !end); i++) {
        if (i == text.size || text.data[i] == ' ')
            end = i;
        width += i < text.size && (text.data[i] & 0xc0) != 0x80;
    }
    return bytes_first(text, end);
}

static void print(struct printer *printer, const char *colour, const char *string)
{
    size_t columns = printer->how->columns;
    for (struct bytes text = bytes_str(string); text.size;) {
        size_t at = printer->column + printer->owed;
        size_t room = columns > at ? columns - at : 0;
        struct bytes words = columns ? words_within(text, room) : text;
        if (!columns || width_of(words) <= room || at <= printer->margin) {
            put(printer, colour, words);
            text = bytes_from(text, words.size);
        }
        text = bytes_trim(text);
        if (text.size) {
            end_line(printer);
            printer->owed = printer->margin;
        }
    }
}

static void print_spans(struct printer *printer, const struct block *block, const char *colour)
{
    for (size_t i = 0; i < block->spans.count; i++) {
        const struct span *span = &block->spans.items[i];
        print(printer, span->tone == TONE_PLAIN ? colour : tone_colours[span->tone], span->text);
    }
    end_line(printer);
}

static void print_table(struct printer *printer, const struct block *table, size_t indent)
{
    size_t *widths = memory_zeroed(table->columns, sizeof *widths);
    bool headed = false;
    for (size_t i = 0; i < table->spans.count; i++) {
        size_t width = width_of(bytes_str(table->spans.items[i].text));
        if (width > widths[i % table->columns] && width <= WIDEST_COLUMN)
            widths[i % table->columns] = width;
        headed = headed || (i < table->columns && width);
    }
    for (size_t row = headed ? 0 : table->columns; row < table->spans.count;
         row += table->columns) {
        size_t start = indent;
        for (size_t i = 0; i < table->columns && row + i < table->spans.count; i++) {
            const struct span *cell = &table->spans.items[row + i];
            move_to(printer, start, i ? GAP : 0);
            print(printer, tone_colours[row ? cell->tone : TONE_QUIET], cell->text);
            start += widths[i] + GAP;
        }
        end_line(printer);
    }
    free(widths);
}

static void print_code(struct printer *printer, const struct block *block)
{
    struct bytes rest = bytes_str(block->spans.items[0].text);
    for (struct bytes line; bytes_line(&rest, &line); end_line(printer)) {
        move_to(printer, 2 * INDENT, 0);
        put(printer, NULL, line);
    }
}

static size_t label_width(const struct page *page)
{
    size_t widest = LABEL_WIDTH;
    for (size_t i = 0; i < page->blocks.count; i++) {
        size_t width = width_of(bytes_str(page->blocks.items[i].label)) + 1;
        if (width > widest && width <= 2 * LABEL_WIDTH)
            widest = width;
    }
    return widest;
}

void text_render_page(struct buffer *out, const struct page *page, const struct rendering *how)
{
    struct printer printer = {out, how};
    size_t values = INDENT + label_width(page);
    bool among_fields = false;
    for (size_t i = 0; i < page->blocks.count; i++) {
        const struct block *block = &page->blocks.items[i];
        /* A table between fields belongs to the field above it. */
        among_fields = block->type == BLOCK_FIELD || (among_fields && block->type == BLOCK_TABLE);
        if (block->type == BLOCK_TITLE || block->type == BLOCK_SECTION) {
            if (i)
                end_line(&printer);
            move_to(&printer, 0, 0);
            print_spans(&printer, block, BOLD);
        } else if (block->type == BLOCK_CODE) {
            print_code(&printer, block);
        } else if (block->type == BLOCK_TABLE) {
            if (block->columns)
                print_table(&printer, block, among_fields ? values : INDENT);
        } else {
            move_to(&printer, INDENT, 0);
            put(&printer, BOLD, bytes_str(block->label));
            if (among_fields)
                move_to(&printer, values, 1);
            print_spans(&printer, block, NULL);
        }
    }
}

void text_render(struct buffer *out, const json_t *document, const struct rendering *how)
{
    struct page page = {0};
    view_document(&page, document, how->verbose);
    text_render_page(out, &page, how);
    arena_free(&page.arena);
}
