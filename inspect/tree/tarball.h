/* What a tree needs to know of one package's tarball, found in a confined worker. */
#pragma once

#include "inspect/cli/options.h"
#include "inspect/confine/worker.h"
#include "inspect/fetch/source.h"

/*
 * `source` may be closed at once. The worker's result has `complete`, `findings` and a trimmed
 * `package`. For `inspect` it also has `natives` and `size`. For --installed it has `files`, from
 * path to SHA-256, and `rewritten`, the same for commands whose first line npm repairs.
 */
struct worker *tarball_start(const struct source *source, const struct options *options,
                             struct error *error);
