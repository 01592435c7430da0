#include "inspect/scan/backlog.h"

#include <stdlib.h>

enum {
    RING_SIZE = 28 * 1024 * 1024,
    /* While members are small, only this much of the ring is used, and it stays in the cache. */
    SIZE_FOR_A_THREAD = 1280 * 1024,
    OUTSIDE_SIZE = 64 * 1024 * 1024,
    /* In bytes' worth: what a visit costs beside the bytes, and what is worth a task. */
    MEMBER_WEIGHT = 2048,
    PARCEL_WEIGHT = 256 * 1024,
};

struct parcel {
    struct task task;
    struct backlog *backlog;
    struct load *first, *last;
    size_t ring_end, outside_size; /* what it gives back when it is done */
    struct parcel *newer;
};

struct demand {
    struct backlog *backlog;
    size_t size;
    size_t offset;
};

void load_release(struct load *load)
{
    if (load->in_ring || load->sharers--)
        return;
    if (load->pages)
        pages_unmap(load->pages);
    else
        free(load->data);
}

static bool visit_parcel(struct task *task, unsigned thread)
{
    const struct parcel *parcel = (struct parcel *)task;
    struct arena *arena = pool_arena(parcel->backlog->pool, thread);
    void (*visit)(struct load *, struct arena *) = parcel->backlog->visit;
    for (struct load *load = parcel->first; load; load = load->next) {
        visit(load, arena);
        load_release(load);
    }
    return false;
}

static void close_parcel(struct backlog *backlog)
{
    if (backlog->open)
        pool_submit(backlog->pool, &backlog->open->task);
    backlog->open = NULL;
}

static bool is_done(const struct parcel *parcel)
{
    return parcel->task.done && (!parcel->last->reader || parcel->last->reader->done);
}

static void reclaim(struct backlog *backlog)
{
    for (; backlog->oldest && is_done(backlog->oldest); backlog->oldest = backlog->oldest->newer) {
        backlog->outside_size -= backlog->oldest->outside_size;
        backlog->tail = backlog->oldest->ring_end;
    }
    if (!backlog->oldest)
        backlog->head = backlog->tail = 0;
}

/* `head` never catches up with `tail` from below, so that equal means empty. */
static bool fits_at_head(const struct backlog *backlog, size_t size)
{
    size_t end = backlog->head + size;
    return backlog->head < backlog->tail ? end < backlog->tail : end <= backlog->ring.ready;
}

static bool fits_in_ring(void *context)
{
    struct demand *demand = context;
    struct backlog *backlog = demand->backlog;
    reclaim(backlog);
    demand->offset = backlog->head;
    if (fits_at_head(backlog, demand->size))
        return true;
    if (backlog->head < backlog->tail)
        return false;
    if (demand->size >= backlog->tail)
        return backlog->head + demand->size <= backlog->wanted;
    demand->offset = 0;
    return true;
}

/* Enough that each thread has a member of the largest size so far, while one more is read. */
static void want_room_for(struct backlog *backlog, size_t size)
{
    size_t threads = pool_size(backlog->pool);
    size_t wanted =
        size > SIZE_FOR_A_THREAD ? size * (threads + (threads > 1)) : SIZE_FOR_A_THREAD * threads;
    if (wanted > backlog->wanted)
        backlog->wanted = wanted < RING_SIZE ? wanted : RING_SIZE;
}

void backlog_reserve(struct backlog *backlog, struct load *load)
{
    if (!backlog->ring.start)
        backlog->ring = pages_map(RING_SIZE);
    struct demand demand = {backlog, load->size, backlog->head};
    /* What came before need not wait while a large member is read. */
    if (load->size >= PARCEL_WEIGHT || !fits_at_head(backlog, load->size)) {
        close_parcel(backlog);
        want_room_for(backlog, load->size);
        pool_work_until(backlog->pool, fits_in_ring, &demand);
        pages_reach(&backlog->ring, demand.offset + load->size);
    }
    load->data = backlog->ring.start + demand.offset;
    load->in_ring = true;
}

static bool fits_outside(void *context)
{
    struct demand *demand = context;
    reclaim(demand->backlog);
    return !demand->backlog->oldest || demand->backlog->outside_size + demand->size <= OUTSIDE_SIZE;
}

void backlog_make_room(struct backlog *backlog, size_t size)
{
    close_parcel(backlog);
    pool_work_until(backlog->pool, fits_outside, &(struct demand){backlog, size});
}

static struct parcel *open_parcel(struct backlog *backlog)
{
    if (backlog->open)
        return backlog->open;
    struct parcel *parcel = ARENA_NEW(pool_arena(backlog->pool, 0), struct parcel);
    *parcel = (struct parcel){{visit_parcel}, backlog};
    *(backlog->oldest ? &backlog->newest->newer : &backlog->oldest) = parcel;
    return backlog->open = backlog->newest = parcel;
}

void backlog_submit(struct backlog *backlog, struct load *load)
{
    struct parcel *parcel = open_parcel(backlog);
    *(parcel->first ? &parcel->last->next : &parcel->first) = load;
    parcel->last = load;
    if (load->in_ring) {
        backlog->head = (size_t)(load->data - backlog->ring.start) + load->size;
    } else {
        backlog->outside_size += load->size;
        parcel->outside_size += load->size;
    }
    parcel->ring_end = backlog->head;
    parcel->task.weight += load->size + MEMBER_WEIGHT;
    if (parcel->task.weight >= PARCEL_WEIGHT || load->reader)
        close_parcel(backlog);
}

void backlog_finish(struct backlog *backlog)
{
    backlog_make_room(backlog, OUTSIDE_SIZE + 1);
}

void backlog_free(struct backlog *backlog)
{
    pages_unmap(&backlog->ring);
}
