/*
 * A member of an export, which a report holds as one string with tabs between the columns. A large
 * SDK has some hundred thousand members, and an object for each takes five times the memory.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/doc.h"

struct member_row {
    struct bytes name, kind, signature, doc;
    struct bytes deprecated; /* the reason, or MEMBER_ROW_NO_REASON */
    struct bytes path;       /* empty if it is the export's */
    uint64_t line;
    struct bytes values; /* each with a tab before it */
};

#define MEMBER_ROW_NO_REASON "true"

/* Appends a tab and `text`, in which tabs become spaces. */
void member_row_add_column(struct buffer *out, struct bytes text);
/* A new string. */
json_t *member_row_write(const struct member_row *row);
/* Views into `string`. */
struct member_row member_row_read(const json_t *string);
/* A new object with the keys that an export has. Those that do not apply are left out. */
json_t *member_row_object(const struct member_row *row);
/* Sets `doc` and `deprecated`, where the row has them. */
void member_row_annotate(const struct member_row *row, json_t *object);
/* The `members` of an export, as objects. The arena owns the array. */
json_t *member_row_objects(struct arena *arena, const json_t *export);
