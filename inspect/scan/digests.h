/* Digests of the source itself, computed whenever a thread has no member to visit. */
#pragma once

#include "formats/archive/stream.h"
#include "formats/base/digest.h"
#include "inspect/scan/pool.h"

struct digests {
    const struct input *input;
    struct pool *pool;
    /* Each is a task of its own, so that what is left at the end still spreads over the cores. */
    struct digest_lane {
        struct task task;
        const struct input *input; /* NULL until it is started */
        struct hasher *hasher;
        uint64_t offset;
        struct buffer scratch;
        struct digest value;
    } lanes[DIGEST_KINDS];
};

/* `kinds` are DIGEST_BITs. */
void digests_start(struct digests *digests, unsigned kinds);
bool digests_has(const struct digests *digests, enum digest_kind kind);
/* Starts it if need be, and waits. NULL if the input could not be read to its end. */
const struct digest *digests_get(struct digests *digests, enum digest_kind kind);
