/* Pages for a terminal or a log. */
#pragma once

#include "reports/page.h"
#include "reports/render.h"

void text_render(struct buffer *out, const json_t *document, const struct rendering *how);
void text_render_page(struct buffer *out, const struct page *page, const struct rendering *how);
