/* The entries of any archive that libarchive reads, into its contents. */
#pragma once

#include "formats/archive/unpacker.h"
#include "formats/archive/zip_index.h"
#include "inspect/scan/state.h"

struct walk {
    struct reader *reader;
    const char *prefix; /* goes before each path; may be NULL */
    bool unix_modes;    /* true if the archive has them although libarchive cannot tell */
    /* May be NULL. Sees each file first, and returns true if it has dealt with it. */
    bool (*claim)(struct walk *walk, const struct entry *entry, struct stream *body);
    unsigned claimed;
    /* Optional, for a zip. Its large members are then inflated by ISA-L, at twice zlib's speed. */
    const struct zip_index *index;
    const struct input *zip;
};

/* Gives the number of entries. False in `*intact` means that damage has been reported. */
uint64_t walk_entries(struct walk *walk, struct unpacker *unpacker, bool *intact);
/* One entry; `body` is read only for a file or a hard link. False after reported damage. */
bool walk_entry(struct walk *walk, const struct entry *entry, struct stream *body);
