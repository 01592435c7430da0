/* The limits on what runs in the enclosure. */
#pragma once

#include "formats/base/limits.h"

#include <jansson.h>

/* Bytes in each writable folder. */
#define BOUND_FOLDER (256 * MIB)
/* Bytes in the unpacked SDK, and again in its dependencies. */
#define BOUND_UNPACKED (8 * GIB)

enum {
    /* How long after the policy's timeout a launcher is given up on. */
    BOUND_SLACK_MS = 5000,
    /* How long a daemon has to die once its launcher has ended. */
    BOUND_GRACE_MS = 1500,
};

/* Lowers this process's resource limits. */
bool bounds_apply(void);
/* For the receipt, new. */
json_t *bounds_describe(void);
