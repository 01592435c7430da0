/* The parts of sbom_read. Each JSON reader takes one value off `pull`. */
#pragma once

#include "formats/checksums/listing.h"
#include "formats/sbom/pull.h"

typedef void sbom_reader(struct listing *listing, struct pull *pull);

/* Calls `read` for each item of an array. */
void sbom_read_each(struct listing *listing, struct pull *pull, sbom_reader *read);
/* An array of objects that each hold an algorithm and a hex digest under these keys. */
void sbom_read_hashes(struct claim *claim, struct pull *pull, const char *algorithm_key,
                      const char *value_key);

sbom_reader spdx2_read_elements, spdx3_read_graph, cyclonedx_read_components,
    cyclonedx_read_metadata;

void spdx2_read_tags(struct listing *listing, struct bytes text);
