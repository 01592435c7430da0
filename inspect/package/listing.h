/* One finding stands for many things of a kind: its message names the first few. */
#pragma once

#include "formats/base/buffer.h"
#include "inspect/model/report.h"

/* A zeroed listing is empty. */
struct listing {
    struct buffer text;
    size_t count;
};

/* Long items are cut, and those after the first few are only counted. */
void listing_add(struct listing *listing, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/*
 * Raises "`lead`: a, b and 3 more" and gives that finding, or NULL for none. Empties the listing.
 */
json_t *listing_report(struct listing *listing, json_t *report, const struct rule *rule,
                       const char *path, const char *lead);
