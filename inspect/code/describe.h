/* From symbols to the items of `exports`. A symbol is described once, however often it is exported.
 */
#pragma once

#include "formats/code/anatomy.h"
#include "formats/code/program.h"

/* Says that an entry exports the symbol. Call it for all of them before describing any. */
void describe_mark_listed(struct program *program, struct symbol *symbol);

/* Appends to `exports`. The symbol need not be resolved. */
void describe_export(struct program *program, json_t *exports, struct named_symbol export);
/* Sets an entry's `assigned`. The members of a namespace are left out: they are the exports. */
void describe_assigned(struct program *program, json_t *entry, struct named_symbol assigned);
/* Appends what a class or enum exports when `export =` names it: its static members. */
void describe_statics(struct program *program, json_t *exports, struct symbol *symbol);

/* For members.c. */

struct description {
    bool listed;
    LIST_OF(struct anatomy) anatomies; /* one for each declaration */
    unsigned lent;                     /* how many others have taken its members */
    size_t visit;
    struct bytes tokens; /* a digest of them */
    json_t *brief;       /* as a member of a namespace, without its name */
    json_t *whole;       /* as an export, under the name first asked for */
    uint64_t weight;     /* what `whole` counted against the limit */
};

struct description *describe_state(struct program *program, struct symbol *symbol);
/* The same, with its anatomies. */
struct description *describe_read(struct program *program, struct symbol *symbol);
void describe_set_doc(struct arena *arena, json_t *object, struct bytes comment);

/* Gathers the `members` of one export. Starts as {program, path of the export}. */
struct member_list {
    struct program *program;
    const char *path;
    struct arena scratch;
    json_t *items;
    struct map by_name[2]; /* instance and static */
    struct map values;
};

void members_add(struct member_list *list, struct symbol *symbol);
json_t *members_describe(struct member_list *list, const struct field *field, const char *path);
/* NULL if there are none. */
json_t *members_finish(struct member_list *list);
/* The strings of a union, also through the aliases that it names. NULL if there are none. */
json_t *members_values(struct program *program, struct symbol *symbol);
