/* The rows in which a diff is shown: "+" for added, "-" for removed, "~" for changed. */
#pragma once

#include "formats/base/doc.h"
#include "reports/page.h"

/* One topic. The summary shows a few of each thing; the `full` sheet shows all. */
struct sheet {
    struct page *page;
    const json_t *diff;
    bool full;
    const char *label; /* for the next row; a topic's later rows have none */
};

const json_t *sheet_at(const struct sheet *sheet, const char *path);
/* The size of the array at `path`. */
size_t sheet_count(const json_t *object, const char *path);
/* Whether a delta has anything in `added`, `removed` or `changed`. */
bool sheet_any(const json_t *delta);
const char *sheet_join(const struct sheet *sheet, const json_t *values);
/* The "old" or "new" of a change. */
const char *sheet_value(const struct sheet *sheet, const json_t *change, const char *side);

/* Starts a row, which page_add fills. */
void sheet_row(struct sheet *sheet);
/* False, once it has said how many rows are left, if row `index` is one too many. */
bool sheet_has_room(struct sheet *sheet, size_t index, size_t count);
/* Adds "3 added, 1 changed" to the row. False if all are zero. */
bool sheet_add_counts(struct page *page, const json_t *delta);

/* These write whole rows, and none for what is empty. A change is {name, old, new}. */
void sheet_list(struct sheet *sheet, const char *mark, const char *noun, enum tone tone,
                const json_t *values);
void sheet_delta(struct sheet *sheet, const char *noun, enum tone added, const json_t *delta);
void sheet_change(struct sheet *sheet, enum tone tone, const json_t *change);
void sheet_changes(struct sheet *sheet, enum tone tone, const json_t *changes);

/* The topics that have a file of their own. */
void sheet_natives(struct sheet *sheet);
void sheet_files(struct sheet *sheet);
