/* Reports, diffs, cards and receipts that were saved as JSON. */
#pragma once

#include "formats/base/error.h"
#include "inspect/fetch/source.h"

/* Judged by content. */
bool saved_is_document(const struct source *source);
/* An array of the one or more documents in the file. NULL if any is not of a known schema. */
json_t *saved_load(const struct source *source, struct error *error);
