/* The formats that other programs read: SARIF 2.1.0 and CycloneDX 1.6. */
#pragma once

#include "reports/render.h"

/* One run, with the findings of all the documents. */
void sarif_render(struct buffer *out, const json_t *documents, const struct rendering *how);
/* One bill of materials, for one report. */
void cyclonedx_render(struct buffer *out, const json_t *documents, const struct rendering *how);

/* Appends `text` with all but letters, digits, "-._~" and the characters in `kept` as %XX. */
void exchange_percent_encode(struct buffer *out, struct bytes text, const char *kept);
