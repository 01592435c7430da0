/* Files without a name, which vanish with the process however it ends. */
#pragma once

#include "formats/base/error.h"

/* In $TMPDIR or /tmp, or else in memory. -1 on failure. */
int spool_open(struct error *error);
/* A new spool with all that `fd` has left to read, up to LIMIT_DOWNLOAD. -1 on failure. */
int spool_copy(int fd, struct error *error);
/* Trades a written spool for a descriptor at offset 0, read-only wherever /proc allows that. */
int spool_seal(int fd);

struct spool_path {
    char text[32];
};

/* The name under which /proc offers a descriptor. */
struct spool_path spool_path(int fd);
