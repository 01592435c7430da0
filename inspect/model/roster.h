/* One finding stands for many things of a kind: its message names the first few. */
#pragma once

#include "formats/base/buffer.h"
#include "inspect/model/report.h"

/* A zeroed roster is empty. */
struct roster {
    struct buffer text;
    size_t count;
};

/* Long items are cut, and those after the first few are only counted. */
void roster_add(struct roster *roster, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/*
 * Raises "`lead`: a, b and 3 more" and gives that finding, or NULL for none. Empties the roster.
 */
json_t *roster_report(struct roster *roster, json_t *report, const struct rule *rule,
                      const char *path, const char *lead);
