/* Makes a program of the declaration files that the visits kept and that an entry point reaches. */
#pragma once

#include "formats/code/program.h"
#include "inspect/scan/scan.h"

struct linker {
    struct scan *scan;
    struct resolver resolver;
    struct program program;
    struct map kept; /* by path: most look-ups miss, and this is quick to say so */
};

/* Whether a visit should keep this file's text. */
bool link_wants(struct bytes path);
/* The linker must not move afterwards. The caller frees its resolver. */
void link_begin(struct linker *linker, struct scan *scan, struct arena *arena);
void link_entries(struct linker *linker, entry_points points);
