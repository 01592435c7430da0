/* --patch: the text members of two sources, compared in a confined worker. */
#pragma once

#include "inspect/scan/scan.h"

struct patch_side {
    const struct source *source;
    const json_t *report;
};

/*
 * Adds `patch`, a string of any bytes, and `patch_omitted` to the diff of the two reports. If that
 * fails, the diff says so and is incomplete.
 */
void patch_add(json_t *diff, struct patch_side before, struct patch_side after,
               const struct options *options);
/* Appends the diff's patch, after a comment line for each change that it leaves out. */
void patch_print(struct buffer *out, const json_t *diff);
