/* The sections that only HTML has. Each writes what goes under its heading; `page` lends words. */
#pragma once

#include "formats/base/buffer.h"
#include "reports/page.h"

/* A tree map of the report's `files`. */
void html_size_map(struct buffer *out, struct page *page, const json_t *report);
/* The form that builder.js turns into a card, from the report's `card_templates`. */
void html_card_builder(struct buffer *out, struct page *page, const json_t *report);
