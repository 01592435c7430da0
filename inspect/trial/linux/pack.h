/*
 * Carries --with into the enclosure as a tar file in memory. Unlike a mount, a copy cannot change
 * after it is hashed, holds no socket that leads out, and needs no access for the user `nobody`.
 */
#pragma once

#include "formats/base/error.h"

/* The files and links of `folder`, or of its node_modules if it has one. -1 on failure. */
int pack_folder(const char *folder, struct error *error);
/* Whether that copy will put `name` on the enclosure's PATH. `folder` may be NULL. */
bool pack_has_program(const char *folder, const char *name);
