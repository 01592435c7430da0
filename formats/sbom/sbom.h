/* Software bills of materials, and conda's list of files. */
#pragma once

#include "formats/checksums/listing.h"

/* Whether the first bytes of a JSON file speak of SPDX or CycloneDX. */
bool sbom_announced(struct bytes text);

/*
 * SPDX 2 as JSON or tag-value, SPDX 3 as JSON-LD, or CycloneDX as JSON. False if the text is
 * damaged. Either way, `listing->format` stays NULL unless the text declared one of these formats.
 */
bool sbom_read(struct listing *listing, struct bytes text, struct error *error);
/* The info/paths.json of a conda package. */
bool sbom_read_conda(struct listing *listing, struct bytes text, struct error *error);
