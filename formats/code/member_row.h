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
/* The row as text, which lasts until `scratch` next changes. */
struct bytes member_row_write(struct buffer *scratch, const struct member_row *row);
/* Views into `text`. */
struct member_row member_row_read(struct bytes text);
bool member_row_has_values(struct bytes text);
/* Begins a packed object with the keys that an export has, less those that do not apply. */
void member_row_pack(struct buffer *out, const struct member_row *row);
/* The same as a new ordinary object. */
json_t *member_row_object(const struct member_row *row);
/* The `members` of an export, as objects. The arena owns the array. */
json_t *member_row_objects(struct arena *arena, const json_t *export);
