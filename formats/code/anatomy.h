/* The inside of one declaration, read only when it turns out to be exported. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/code/outline.h"

struct field {
    struct bytes name; /* dotted, if it belongs to a nested object type */
    const char *kind;  /* as in the report */
    struct bytes text, doc;
    struct bytes type; /* of a property */
    size_t line;
    bool is_static, is_private, is_nested;
};

struct anatomy {
    LIST_OF(struct field) fields;
    struct bytes type; /* of a type alias or a variable */
};

/* False past LIMIT_DEPTH or LIMIT_EXPORTS. */
bool anatomy_read(struct arena *arena, const struct declaration *declaration,
                  struct anatomy *anatomy, struct error *error);

/* "owner.name", or `name` if there is no owner. A long owner is clipped. */
struct bytes anatomy_dotted(struct arena *arena, struct bytes owner, struct bytes name);

/* The alternatives of a union that are plain strings, and those that are plain names. */
struct alternatives {
    LIST_OF(struct bytes) strings;
    LIST_OF(struct bytes) names; /* also the `a` of `(typeof a)[number]` */
};

/* A quick bound on the quoted strings among a type's alternatives. */
size_t anatomy_most_strings(struct bytes type);
/* With `tuple`, the items of `readonly ["a", "b"]` count as alternatives too. */
struct alternatives anatomy_alternatives(struct arena *arena, struct bytes type, bool tuple);

typedef LIST_OF(struct bytes) name_list;
/* The names, some dotted, that `code` has outside braces. */
name_list anatomy_mentions(struct arena *arena, struct bytes code);

/* Appends the tokens of `code` in a form that does not depend on layout or comments. */
void anatomy_normalize(struct buffer *out, struct bytes code);
