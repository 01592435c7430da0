/*
 * A zip's central directory. libarchive takes names from the local headers and most other readers
 * from here, so the two are compared.
 */
#pragma once

#include "formats/archive/stream.h"
#include "formats/base/arena.h"

/* A large member that is deflated and not encrypted. Offsets count from the index's `start`. */
struct zip_deflated {
    uint64_t offset, packed_size, size;
    uint32_t crc;
};

struct zip_index {
    uint64_t start; /* what its offsets count from: a launcher may have been put before it */
    uint64_t entries;
    uint64_t unpacked_size; /* as declared */
    bool unix_modes;
    bool conda; /* holds the info and pkg layers of a .conda package */
    bool ambiguous;
    struct error ambiguity;
    LIST_OF(struct zip_deflated) deflated; /* by offset */
};

/* True if the input ends as a zip does, whatever it starts with. */
bool zip_index_ends(const struct input *input);
/* False if the directory is missing or damaged. */
bool zip_index_read(struct arena *arena, const struct input *input, struct zip_index *index,
                    struct error *error);
/* The one whose data starts at `offset`, or NULL. An ambiguous zip has none. */
const struct zip_deflated *zip_index_deflated(const struct zip_index *index, uint64_t offset);
