/* One self-contained page for one document. */
#pragma once

#include "reports/render.h"

void html_render(struct buffer *out, const json_t *documents, const struct rendering *how);
