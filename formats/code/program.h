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
    LIST_OF(struct bytes) unresolved; /* modules of `export *` that are not in the package */
};

/* The inside of a module or namespace. */
struct space {
    LIST_OF(struct scope *) bodies; /* at least one */
    struct symbol_table own;        /* what those export, without `export *` */
    struct symbol_table *all;       /* see program_exports */
    size_t visit;                   /* the latest walk that came by */
};

/* A module, or all that one scope declares under one name. */
struct symbol {
    LIST_OF(const struct declaration *) declarations;
    bool is_alias;                   /* they only import or re-export */
    struct space *space;             /* NULL unless it is a module or namespace */
    struct symbol *target;           /* see program_resolve */
    struct description *description; /* the caller's */
};

/* In a map of symbols by name, in the order declared. */
static inline struct named_symbol program_symbol_at(const struct map *symbols, size_t index)
{
    return (struct named_symbol){symbols->entries[index].key, symbols->entries[index].value};
}

/* What a symbol exports by name, without `export *`. */
const struct map *program_own(const struct symbol *symbol);

struct program_problem {
    const char *path; /* NULL for the package as a whole */
    const char *message;
};

/* Zeroed but for `resolver`, whose arena holds all but what program_read makes. */
struct program {
    struct resolver *resolver;
    struct symbol global;
    struct map ambient; /* `declare module "name"` */
    LIST_OF(struct program_problem) problems;

    struct map files; /* by path; the first `taken` have been read */
    size_t taken, walks, depth;
    uint64_t names;
    bool too_deep;
};

/* Add every entry's file. Read and take files while any wait. Then link once, then ask. */
void program_add(struct program *program, const char *path);
/* The path of a file that waits, counted from the first that does; NULL past the last. */
const char *program_waiting(const struct program *program, size_t index);
/* Threads may read different files at once. `arena` and `text` must outlast the program. */
void program_read(const struct program *program, size_t index, struct arena *arena,
                  struct bytes text);
/* Takes in the first `count`, which have been read. The files that they import now wait too. */
void program_take(struct program *program, size_t count);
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
