/* What changed between two releases, from their reports alone. */
#pragma once

#include <jansson.h>

/* A new SCHEMA_DIFF document, closed. The reports may have been edited: any JSON is accepted. */
json_t *diff_reports(const json_t *before, const json_t *after);
