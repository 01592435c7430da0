/* What only HTML has. Each writes under a chapter's heading; `page` lends words. */
#pragma once

#include "formats/base/buffer.h"
#include "reports/page.h"

/* A tree map of the report's `files`. */
void html_size_map(struct buffer *out, struct page *page, const json_t *report);
/* The rules that the document's findings cite. */
void html_rules(struct buffer *out, struct page *page, const json_t *document);
/* The form that builder.js turns into a card, from the report's `card_templates`. */
void html_card_builder(struct buffer *out, struct page *page, const json_t *report);
