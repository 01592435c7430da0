#include "inspect/scan/digests.h"

enum { SLICE = 128 * 1024 };

static bool hash_slice(struct task *task, unsigned thread)
{
    struct digest_lane *lane = (struct digest_lane *)task;
    struct bytes slice;
    (void)thread;
    input_view(lane->input, lane->offset, SLICE, &lane->scratch, &slice);
    lane->offset += slice.size;
    if (slice.size) {
        hasher_add(lane->hasher, slice);
        return true;
    }
    lane->value = hasher_finish(lane->hasher);
    buffer_free(&lane->scratch);
    return false;
}

bool digests_has(const struct digests *digests, enum digest_kind kind)
{
    return digests->lanes[kind].input != NULL;
}

void digests_start(struct digests *digests, unsigned kinds)
{
    /* One digest alone starts no thread: passing it to and fro would only cool the caches. */
    size_t weight = kinds & (kinds - 1) ? digests->input->size : 0;
    for (enum digest_kind kind = 0; kind < DIGEST_KINDS; kind++) {
        if (!(kinds & 1U << kind) || digests_has(digests, kind))
            continue;
        digests->lanes[kind] =
            (struct digest_lane){{hash_slice, weight, true}, digests->input, hasher_new(kind)};
        pool_submit(digests->pool, &digests->lanes[kind].task);
    }
}

const struct digest *digests_get(struct digests *digests, enum digest_kind kind)
{
    struct digest_lane *lane = &digests->lanes[kind];
    digests_start(digests, 1U << kind);
    pool_finish_task(digests->pool, &lane->task);
    return lane->offset == digests->input->size ? &lane->value : NULL;
}
