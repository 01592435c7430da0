/* The placeholders, $switch and $each of an adapter. docs/adapters.md defines them. */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

struct template_scope {
    const json_t *values; /* looked up with doc_at */
    json_t *used;         /* an object that gains a key for each value that had an effect */
    struct error *error;
};

/* A new value, which is JSON null if the template gives nothing. NULL on an error. */
json_t *template_expand(const json_t *template, const struct template_scope *scope);
