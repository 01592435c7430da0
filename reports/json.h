/* JSON text that is safe to show: what text_inert would escape is written as \uXXXX. */
#pragma once

#include "formats/base/buffer.h"

#include <jansson.h>

enum json_layout {
    LAYOUT_INDENTED,
    LAYOUT_COMPACT,
    LAYOUT_IN_HTML, /* compact, and without the '<' that could end a script element */
};

/* Appends `value` and a line end. Keys keep their order. */
void json_render(struct buffer *out, const json_t *value, enum json_layout layout);
/* The same, but calls `drain`, unless it is NULL, whenever `out` has grown large. */
void json_stream(struct buffer *out, const json_t *value, enum json_layout layout,
                 void (*drain)(struct buffer *out));
