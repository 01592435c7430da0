/* The lockfiles of npm, Yarn, pnpm and Bun, read into one shape. */
#pragma once

#include "formats/base/doc.h"

enum { LOCKFILE_HEAD_SIZE = 8192 };

/* By its usual file name, or by its first LOCKFILE_HEAD_SIZE bytes. */
bool lockfile_recognise(struct bytes name, struct bytes head);

/*
 * {format, packages}, or NULL with the place and cause. Equal entries are one package, and packages
 * are sorted. Each has the keys that docs/lockfiles.md lists as coming from the lockfile; its `url`
 * may still hold credentials.
 */
json_t *lockfile_read(struct bytes name, struct bytes saved, struct error *error);
