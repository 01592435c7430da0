/* GitHub's dialect of Markdown, with no HTML in it. */
#pragma once

#include "reports/page.h"
#include "reports/render.h"

/* Unless `how` is verbose, all the documents together fit one pull-request comment. */
void markdown_render(struct buffer *out, const json_t *documents, const struct rendering *how);
/* A whole page, however long. */
void markdown_print(struct buffer *out, const struct page *page);
