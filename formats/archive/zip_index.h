/*
 * A zip's central directory. libarchive takes names from the local headers and most other readers
 * from here, so the two are compared.
 */
#pragma once

#include "formats/archive/stream.h"

struct zip_index {
    uint64_t start; /* what its offsets count from: a launcher may have been put before it */
    uint64_t entries;
    uint64_t unpacked_size; /* as declared */
    bool unix_modes;
    bool conda; /* holds the info and pkg layers of a .conda package */
    bool ambiguous;
    struct error ambiguity;
};

/* True if the input ends as a zip does, whatever it starts with. */
bool zip_index_ends(const struct input *input);
/* False if the directory is missing or damaged. */
bool zip_index_read(const struct input *input, struct zip_index *index, struct error *error);
