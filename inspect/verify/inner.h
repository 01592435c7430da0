/* What the archive's own lists and code signatures came to, as checks. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Adds `bundled-lists` and `code-signatures` to a finished report, from `lists` and `natives`. */
void inner_add_checks(json_t *report);
/* Whether it is one of those. */
bool inner_is_check(const json_t *check);
