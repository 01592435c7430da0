/* Makes the enclosure's files. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/error.h"

#include <jansson.h>
#include <sys/types.h>

/*
 * Mounts the folders of layout.h, unpacks the plan's artifact, which must have the digest
 * `allowed`, makes what must not change read-only, and gives up every capability. Sets
 * `dependencies` in `evidence`.
 */
bool furnish_enclosure(const json_t *plan, const char *allowed, json_t *evidence,
                       struct error *error);

/* Makes a new file in place of whatever is there, following no link. False with errno set. */
bool furnish_file(const char *path, struct bytes content, mode_t mode);
