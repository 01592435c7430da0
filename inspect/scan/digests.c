#include "inspect/scan/digests.h"

enum { SLICE = 256 * 1024 };

static bool hash_slice(struct task *task, unsigned thread)
{
    struct digest_lane *lane = (struct digest_lane *)task;
    struct bytes slice;
    (void)thread;
    input_view(lane->digests->input, lane->offset, SLICE, &lane->scratch, &slice);
    lane->offset += slice.size;
    for (enum digest_kind kind = 0; kind < DIGEST_KINDS; kind++) {
        if (lane->hashers[kind] && slice.size)
            hasher_add(lane->hashers[kind], slice);
        else if (lane->hashers[kind])
            lane->digests->values[kind] = hasher_finish(lane->hashers[kind]);
    }
    if (!slice.size)
        buffer_free(&lane->scratch);
    return slice.size > 0;
}

void digests_start(struct digests *digests, unsigned kinds, bool apart)
{
    struct digest_lane *lane = NULL;
    for (enum digest_kind kind = 0; kind < DIGEST_KINDS; kind++) {
        if (!(kinds & 1U << kind))
            continue;
        if (!lane) {
            lane = &digests->lanes[kind];
            *lane = (struct digest_lane){{hash_slice, digests->input->size, true}, digests};
        }
        lane->hashers[kind] = hasher_new(kind);
        digests->lane_of[kind] = lane;
        if (apart || kinds >> kind == 1) {
            pool_submit(digests->pool, &lane->task);
            lane = NULL;
        }
    }
}

const struct digest *digests_get(struct digests *digests, enum digest_kind kind)
{
    if (!digests->lane_of[kind])
        digests_start(digests, 1U << kind, true);
    pool_finish_task(digests->pool, &digests->lane_of[kind]->task);
    return digests->lane_of[kind]->offset == digests->input->size ? &digests->values[kind] : NULL;
}
