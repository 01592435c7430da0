/* A package's declaration files, joined as the compiler joins them: which name means what. */
#pragma once

#include "formats/code/outline.h"
#include "formats/code/resolver.h"

struct named_symbol {
    struct bytes name;
    struct symbol *symbol;
};

struct symbol_table {
    struct map by_name;
    LIST_OF(struct named_symbol) list;
    LIST_OF(struct bytes) unresolved; /* modules of `export *` that are not in the package */
};

/* A module, or all that one scope declares under one name. */
struct symbol {
    LIST_OF(const struct declaration *) declarations;
    bool is_alias;                   /* they only import or re-export */
    LIST_OF(struct scope *) bodies;  /* of a module or namespace */
    struct symbol_table own;         /* what those export, without `export *` */
    struct symbol_table *all;        /* see program_exports */
    struct symbol *target;           /* see program_resolve */
    size_t visit;                    /* the latest walk that came by */
    struct description *description; /* the caller's */
};

struct program_problem {
    const char *path; /* NULL for the package as a whole */
    const char *message;
};

/* Zeroed but for `resolver`, whose arena holds everything. */
struct program {
    struct resolver *resolver;
    struct symbol global;
    struct symbol_table ambient; /* `declare module "name"` */
    LIST_OF(struct program_problem) problems;

    struct map files;
    LIST_OF(struct program_file *) queue;
    size_t loaded, walks, depth;
    uint64_t names;
    bool too_deep;
};

/* Name every entry's file, then link once, then ask. */
void program_add(struct program *program, const char *path);
void program_link(struct program *program);

/* The module that an added file is; NULL if the file only declares globals and ambient modules. */
struct symbol *program_module(struct program *program, const char *path);
/* What a module's `export =` names, resolved; NULL if it has none. */
struct symbol *program_assigned(struct program *program, struct symbol *module);
/* The exports of a module or namespace, through `export *`. They are not yet resolved. */
const struct symbol_table *program_exports(struct program *program, struct symbol *symbol);

/* Follows imports and re-exports. Where that fails, it gives the last of them. */
struct symbol *program_resolve(struct program *program, struct symbol *symbol);
/* What a name such as `a.b` means in a scope, resolved; NULL if nothing. */
struct symbol *program_lookup(struct program *program, const struct scope *scope,
                              struct bytes name);

/* Counts names against LIMIT_EXPORTS. False past it, which is recorded as a problem. */
bool program_spend(struct program *program, uint64_t names);
/* Counts one name, or more if `text` is long, so that a long one cannot multiply unseen. */
bool program_spend_on(struct program *program, struct bytes text);
void program_complain(struct program *program, const char *path, const struct error *error);
