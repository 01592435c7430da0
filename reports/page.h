/*
 * What a report says, apart from how it looks. Views (views/views.h) write a page once; the text,
 * Markdown and HTML renderers print it. Everything on a page is plain text, already made inert by
 * text_inert, and a renderer escapes it for its own format.
 */
#pragma once

#include "formats/base/arena.h"

#include <jansson.h>

enum tone { TONE_PLAIN, TONE_QUIET, TONE_GOOD, TONE_WARN, TONE_BAD };

struct span {
    enum tone tone;
    const char *text;
};

enum block_type {
    BLOCK_TITLE,
    BLOCK_SECTION,
    BLOCK_FIELD, /* a label and one line; an empty label continues the field above */
    BLOCK_LINE,
    BLOCK_TABLE, /* `spans` holds the headings, then the cells, row by row */
    BLOCK_CODE,  /* one span, with its line ends */
};

struct block {
    enum block_type type;
    const char *label;
    size_t columns;
    LIST_OF(struct span) spans;
};

struct page {
    struct arena arena; /* freeing it frees the page */
    LIST_OF(struct block) blocks;
};

#define PAGE_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

void page_title(struct page *page, const char *format, ...) PAGE_PRINTF(2);
void page_section(struct page *page, const char *format, ...) PAGE_PRINTF(2);
void page_field(struct page *page, const char *label, enum tone tone, const char *format, ...)
    PAGE_PRINTF(4);
void page_line(struct page *page, enum tone tone, const char *format, ...) PAGE_PRINTF(3);
/* The headings end with NULL. More can be added with page_column, until the first cell. */
void page_table(struct page *page, const char *heading, ...) __attribute__((sentinel));
void page_column(struct page *page, const char *heading);
/* The next cell of a table, or more text on the same field or line. */
void page_add(struct page *page, enum tone tone, const char *format, ...) PAGE_PRINTF(3);
void page_code(struct page *page, struct bytes text);

/* These three add nothing if there is nothing to show. */

/* A field that holds page_value. */
void page_value_field(struct page *page, const char *label, const json_t *object, const char *path);
/* A field that holds page_join. */
void page_list_field(struct page *page, const char *label, const json_t *values, size_t most);
/* A section with a table of `rows`. A cell that is an object shows its keys. */
void page_rows(struct page *page, const char *title, const json_t *rows,
               const char *const *columns);
/* For page_rows: a heading and a doc_at path for each column. */
#define PAGE_COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Words for the calls above. They live as long as the page. */

const char *page_inert(struct page *page, struct bytes text);
/* The value at a doc_at path, whatever its type; "" if absent or null. A NULL path is `object`. */
const char *page_value(struct page *page, const json_t *object, const char *path);
/* "a, b and 3 more": an array's values or an object's keys. `most` 0 means all. */
const char *page_join(struct page *page, const json_t *values, size_t most);
/* "a.js:3" or "a.so at 0x40", from an item's `path` and its `line` or `offset`. */
const char *page_place(struct page *page, const json_t *item);
/* "1 file", "7,252 files". */
const char *page_count(struct page *page, size_t count, const char *one, const char *many);
/* "108 MB". */
const char *page_size(struct page *page, uint64_t size);
/* At most `most` characters, with an ellipsis if it was cut. */
const char *page_clip(struct page *page, const char *text, size_t most);
