/* Writes out what an inspection of an archive lists. For use inside the enclosure only. */
#pragma once

#include "inspect/cli/options.h"

#include <jansson.h>

/*
 * Fills the empty `folder`. Gives the new object {archive, files, sha256, only}: the archive's
 * digest, the number and the digest of what was written, and the file's name if the source was no
 * archive. NULL unless all of it could be read and written.
 */
json_t *unpack_archive(int fd, enum reading reading, const char *folder, struct error *error);
