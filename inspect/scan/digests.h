/* Digests of the source itself, computed whenever a thread has no member to visit. */
#pragma once

#include "formats/archive/stream.h"
#include "formats/base/digest.h"
#include "inspect/scan/pool.h"

struct digests {
    const struct input *input;
    struct pool *pool;
    struct digest values[DIGEST_KINDS];
    struct digest_lane *lane_of[DIGEST_KINDS];
    struct digest_lane {
        struct task task;
        struct digests *digests;
        struct hasher *hashers[DIGEST_KINDS];
        uint64_t offset;
        struct buffer scratch;
    } lanes[DIGEST_KINDS];
};

/* `kinds` are DIGEST_BITs. With `apart`, each is a task of its own, for when cores are to spare. */
void digests_start(struct digests *digests, unsigned kinds, bool apart);
/* Starts it if need be, and waits. NULL if the input could not be read to its end. */
const struct digest *digests_get(struct digests *digests, enum digest_kind kind);
