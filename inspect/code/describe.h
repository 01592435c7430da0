/*
 * From symbols to the items of `exports`. What an export lists depends on those before it, so one
 * thread follows names and makes a sketch of each. Meanwhile all threads turn sketches into text.
 * A symbol is described once, however often it is exported.
 */
#pragma once

#include "formats/code/program.h"
#include "inspect/scan/pool.h"

struct export
{
    struct bytes name;
    struct bytes comment; /* a re-export's own */
    struct portrait *portrait;
};

/* What one module offers. It lives in the program's arena. */
struct offer {
    LIST_OF(struct export) exports; /* sorted by name */
    struct export assigned;         /* what `export =` names, if it has a portrait */
    LIST_OF(struct bytes) unresolved;
};

/* Says that an entry exports the module's names. Call it for all modules before describing any. */
void describe_mark_listed(struct program *program, struct symbol *module);

/* Both it and what it describes live in the program's arena. */
struct studio *studio_new(struct program *program, struct pool *pool);
struct offer describe_module(struct studio *studio, struct symbol *module);
/* Waits until all that was described has been written. */
void studio_finish(struct studio *studio);
/* After that: a new reference to the export's item, which may be sealed. */
json_t *portrait_item(const struct export *export);
