/* What the archive's own lists and code signatures came to, as checks. */
#pragma once

#include <jansson.h>

/* Adds `bundled-lists` and `code-signatures` to a finished report, from `lists` and `natives`. */
void inner_add_checks(json_t *report);
