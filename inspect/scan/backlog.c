#include "inspect/scan/backlog.h"

enum {
    RING_SIZE = 28 * 1024 * 1024,
    /* While members are small, only this much of the ring is used, and it stays in the cache. */
    SIZE_FOR_A_THREAD = 1280 * 1024,
    OUTSIDE_SIZE = 64 * 1024 * 1024,
};

struct demand {
    struct backlog *backlog;
    size_t size;
    size_t offset;
};

static void reclaim(struct backlog *backlog)
{
    for (; backlog->oldest && backlog->oldest->task.done;
         backlog->oldest = backlog->oldest->newer) {
        const struct parcel *parcel = backlog->oldest;
        if (!parcel->in_ring) {
            backlog->outside_size -= parcel->size;
        } else if (--backlog->parcels_in_ring) {
            backlog->tail = (size_t)(parcel->data - backlog->ring.start) + parcel->size;
        } else {
            backlog->head = backlog->tail = 0;
        }
    }
}

/* `head` never catches up with `tail` from below, so that equal means empty. */
static bool fits_in_ring(void *context)
{
    struct demand *demand = context;
    struct backlog *backlog = demand->backlog;
    reclaim(backlog);
    bool wrapped = backlog->head < backlog->tail;
    bool fits_at_start = demand->size < backlog->tail;
    size_t end = backlog->head + demand->size;
    demand->offset = backlog->head;
    if (wrapped)
        return end < backlog->tail;
    if (end <= backlog->ring.ready || (end <= backlog->wanted && !fits_at_start))
        return true;
    demand->offset = 0;
    return fits_at_start;
}

void backlog_reserve(struct backlog *backlog, struct parcel *parcel)
{
    if (!backlog->ring.start)
        backlog->ring = pages_map(RING_SIZE);
    /* Enough that each thread has a member of the largest size so far, and one more is read. */
    size_t share = parcel->size > SIZE_FOR_A_THREAD ? parcel->size : SIZE_FOR_A_THREAD;
    size_t wanted = share * pool_size(backlog->pool) + (share > SIZE_FOR_A_THREAD ? share : 0);
    if (wanted > backlog->wanted)
        backlog->wanted = wanted < RING_SIZE ? wanted : RING_SIZE;
    struct demand demand = {backlog, parcel->size};
    pool_work_until(backlog->pool, fits_in_ring, &demand);
    pages_reach(&backlog->ring, demand.offset + parcel->size);
    parcel->data = backlog->ring.start + demand.offset;
    parcel->in_ring = true;
}

static bool fits_outside(void *context)
{
    struct demand *demand = context;
    reclaim(demand->backlog);
    return !demand->backlog->oldest || demand->backlog->outside_size + demand->size <= OUTSIDE_SIZE;
}

void backlog_make_room(struct backlog *backlog, size_t size)
{
    pool_work_until(backlog->pool, fits_outside, &(struct demand){backlog, size});
}

void backlog_submit(struct backlog *backlog, struct parcel *parcel)
{
    if (parcel->in_ring) {
        backlog->head = (size_t)(parcel->data - backlog->ring.start) + parcel->size;
        backlog->parcels_in_ring++;
    } else {
        backlog->outside_size += parcel->size;
    }
    *(backlog->oldest ? &backlog->newest->newer : &backlog->oldest) = parcel;
    backlog->newest = parcel;
    pool_submit(backlog->pool, &parcel->task);
}

void backlog_finish(struct backlog *backlog)
{
    backlog_make_room(backlog, OUTSIDE_SIZE + 1);
}

void backlog_free(struct backlog *backlog)
{
    pages_unmap(&backlog->ring);
}
