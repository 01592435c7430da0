/*
 * From symbols to the items of `exports`. A symbol is described once, however often it is exported.
 */
#pragma once

#include "formats/code/anatomy.h"
#include "formats/code/member_row.h"
#include "formats/code/program.h"

/* Says that an entry exports the symbol. Call it for all of them before describing any. */
void describe_mark_listed(struct program *program, struct symbol *symbol);

/* Appends to `exports`. The symbol need not be resolved. */
void describe_export(struct program *program, json_t *exports, struct named_symbol export);
/* Sets an entry's `assigned`. The members of a namespace are left out: they are the exports. */
void describe_assigned(struct program *program, json_t *entry, struct named_symbol assigned);
/* Appends what a class or enum exports when `export =` names it: its static members. */
void describe_statics(struct program *program, json_t *exports, struct symbol *symbol);

/* For describe.c, members.c and hidden.c. */

enum {
    /* Through how many properties unexported types are followed. */
    HIDDEN_LEVELS = 2,
    /* An unexported type that thousands of exports name would otherwise be listed as often. */
    MOST_LOANS = 8,
};

/* A property, and an unexported type that it names. */
struct hidden_type {
    const struct field *field;
    struct symbol *symbol;
};

struct description {
    bool listed;
    LIST_OF(struct anatomy) anatomies;  /* one for each declaration */
    LIST_OF(struct hidden_type) hidden; /* in the order of the fields */
    unsigned lent;                      /* how many others have taken its members */
    size_t visit;
    struct bytes digests[HIDDEN_LEVELS + 1]; /* see hidden_digest */
    const json_t *row;                       /* as a member of the first namespace that has it */
    const char *path;                        /* set with `row` */
    json_t *whole;                           /* as an export, under the name first asked for */
    uint64_t weight;                         /* what repeating `whole` counts against the limit */
};

typedef LIST_OF(struct symbol *) symbol_list;

/* Finds the unexported types that the properties of a declaration name. */
void hidden_find(struct program *program, struct description *description,
                 const struct declaration *declaration, const struct anatomy *anatomy);
/* The symbol itself, the unexported types that its head names, and the bases of those. */
symbol_list hidden_lenders(struct program *program, struct arena *scratch, struct symbol *symbol);
/* Of a symbol's tokens, and those of its properties' unexported types, to so many `levels`. */
struct bytes hidden_digest(struct program *program, struct symbol *symbol, unsigned levels);

struct description *describe_state(struct program *program, struct symbol *symbol);
/* The same, with `anatomies` and `hidden`. */
struct description *describe_read(struct program *program, struct symbol *symbol);
/* Frees `text`. */
struct bytes describe_digest(struct arena *arena, struct buffer *text);
void describe_set_doc(struct arena *arena, struct member_row *row, struct bytes comment);

/* Gathers the `members` of one export. Starts as {program, path of the export}. */
struct member_list {
    struct program *program;
    const char *path;
    struct arena scratch;
    LIST_OF(struct gathered_member *) fields;
    struct map by_name[2]; /* instance and static */
    struct map values;
};

void members_add(struct member_list *list, struct symbol *symbol);
struct member_row members_describe(struct member_list *list, const struct field *field,
                                   const char *path);
/* A new array of rows. */
json_t *members_rows(struct member_list *list);
/* The strings of a union, also through the aliases that it names. NULL if there are none. */
json_t *members_values(struct program *program, struct symbol *symbol);
