/* Shared by the two halves of the Mach-O reader. */
#pragma once

#include "formats/native/reader.h"

/* The tables in __LINKEDIT; each may be empty. */
struct macho_tables {
    struct bytes symbols, strings;
    struct bytes binds[3]; /* plain, weak and lazy */
    struct bytes chained_fixups;
    struct bytes export_trie;
};

void macho_read_symbols(struct reader *reader, const struct macho_tables *tables);
