/* What the two halves of describing share; see describe.h. */
#pragma once

#include "formats/code/anatomy.h"
#include "formats/code/member_row.h"
#include "inspect/code/describe.h"

#include <stdatomic.h>

enum {
    /* Through how many properties unexported types are followed. */
    HIDDEN_LEVELS = 2,
    /* An unexported type that thousands of exports name would otherwise be listed as often. */
    MOST_LOANS = 8,
};

typedef LIST_OF(struct symbol *) symbol_list;

/* Kept by whichever thread computes it. A half that is 0 is not known yet. */
struct digest_memo {
    atomic_uint_least64_t halves[2];
};

/* A property, and an unexported type that it names. */
struct hidden_type {
    const struct field *field;
    struct symbol *symbol;
};

/* What is inside a symbol's declarations. Most symbols never need it. */
struct inside {
    LIST_OF(struct anatomy) anatomies;  /* one for each declaration */
    LIST_OF(struct hidden_type) hidden; /* in the order of the fields */
    bool followed;                      /* those types have been read too */
    struct digest_memo digests[HIDDEN_LEVELS];
};

struct description {
    bool listed;
    bool has_row;  /* some namespace lists it */
    unsigned lent; /* how many others have taken its members */
    size_t visit;
    struct inside *inside;
    struct portrait *portrait;
    struct digest_memo digest;
    const struct member_row *_Atomic brief; /* kept only if several namespaces list it */
};

struct portrait {
    struct bytes name; /* the first that was asked for */
    uint64_t weight;   /* what repeating it counts against the limit */
    json_t *sealed;    /* once it is written */
};

struct sketched_field {
    const struct field *field;
    struct bytes name;
    const char *path;
};

struct sketched_member {
    struct named_symbol named;
    bool is_repeat;
};

/* All that goes into a portrait. Writing it follows no name and changes nothing but the memos. */
struct sketch {
    struct portrait *portrait;
    struct symbol *symbol; /* NULL for a static member, which is the only field */
    symbol_list sources;   /* of the digest */
    LIST_OF(struct sketched_field) fields;
    LIST_OF(struct sketched_member) members; /* of a namespace */
    LIST_OF(struct bytes) values;
};

/* Following names, on one thread. A sketch's lists go in `arena`. */

struct description *describe_state(struct program *program, struct symbol *symbol);
struct inside *describe_read(struct program *program, struct symbol *symbol);
/* Finds the unexported types that the properties of a declaration name. */
void hidden_find(struct program *program, struct inside *inside,
                 const struct declaration *declaration, const struct anatomy *anatomy);
/*
 * The symbol itself, the unexported types that its head names, and the bases of those. All that
 * their digests take in has been read.
 */
symbol_list hidden_lenders(struct program *program, struct arena *arena, struct symbol *symbol);
void members_add_fields(struct program *program, struct arena *arena, struct sketch *sketch,
                        struct symbol *source);
/* The exports of a namespace, and under dotted names those of the namespaces in it. */
void members_add_namespace(struct program *program, struct arena *arena, struct sketch *sketch);
/* The strings of a union, also through the aliases that it names. */
void members_add_values(struct program *program, struct arena *arena, struct sketch *sketch);

struct studio {
    struct program *program;
    struct pool *pool;
    struct batch *batches;
    size_t current;
};

/* Where the next sketch's lists go. */
struct arena *studio_arena(struct studio *studio);
/* Has the sketch written, and gives its portrait. */
struct portrait *studio_submit(struct studio *studio, struct sketch *sketch, struct bytes name);

/* Writing, on any thread. */

/* Zeroed but for `lasting`, it is ready. */
struct easel {
    struct arena *lasting;
    struct arena scratch;
    struct buffer out, row, tokens, digests;
};

void portrait_write(struct easel *easel, struct sketch *sketch);
void easel_free(struct easel *easel);

const struct declaration *brief_leading(const struct symbol *symbol);
const char *brief_path(const struct symbol *symbol);
/* One line about a symbol: all but the name and the path. */
struct member_row brief_of(struct arena *arena, const struct symbol *symbol);
/* The same about a field, with its name. */
struct member_row brief_of_field(struct arena *arena, const struct sketched_field *sketched);
void brief_set_doc(struct arena *arena, struct member_row *row, struct bytes comment);
