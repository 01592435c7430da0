/* From a page's text and blocks to HTML. */
#pragma once

#include "formats/base/buffer.h"
#include "reports/page.h"

/* Where scripts run, a table shows this many rows until the reader asks for the rest. */
enum { MARKUP_FOLD = 30 };

/*
 * Appends `markup` with each '$' replaced by the next argument: a page's text, which is escaped for
 * an element or a quoted attribute. No other call puts a document's text on the page.
 */
void markup_fill(struct buffer *out, const char *markup, ...);
/* The page's blocks from `start` to `end`, among which is no title or section. */
void markup_blocks(struct buffer *out, const struct page *page, size_t start, size_t end);
