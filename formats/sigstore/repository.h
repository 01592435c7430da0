/* The many spellings of a source repository's address. Results live in the arena. */
#pragma once

#include "formats/base/arena.h"

/*
 * "host/path", from a URL of any scheme, git@host:path, or npm's "github:owner/name" and
 * "owner/name". Two addresses are the same repository if these are equal. NULL if it is none.
 */
const char *repository_canonical(struct arena *arena, const char *address);
/* The same for package.json, whose address may go on to a branch or a folder. */
const char *repository_of_manifest(struct arena *arena, const char *address);
