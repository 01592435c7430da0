/*
 * The memory of members that have been read but not yet visited. It is one ring that is used again
 * and again, so that it is bounded and no page is faulted in twice. When it is full the reader
 * stops reading and helps to visit. Only the reading thread calls these.
 */
#pragma once

#include "formats/base/pages.h"
#include "inspect/scan/pool.h"

#include <stdint.h>

/* The largest member that the ring takes. */
enum { BACKLOG_LARGEST = 16 * 1024 * 1024 };

struct parcel {
    struct task task;
    uint8_t *data;
    size_t size;
    bool in_ring; /* otherwise the task frees `data` */
    struct parcel *newer;
};

/* Zeroed, with its pool set, it is ready. */
struct backlog {
    struct pool *pool;
    struct pages ring;
    size_t wanted;     /* how much of the ring is worth faulting in */
    size_t head, tail; /* the ring is in use from `tail` up to `head` */
    size_t parcels_in_ring, outside_size;
    struct parcel *oldest, *newest;
};

/* Sets `data` and `in_ring` for a parcel of `size` bytes, at most BACKLOG_LARGEST. */
void backlog_reserve(struct backlog *backlog, struct parcel *parcel);
/* Waits until holding `size` more bytes outside the ring is reasonable. */
void backlog_make_room(struct backlog *backlog, size_t size);
/* Hands the parcel to the pool. A reserved parcel that is never submitted takes no room. */
void backlog_submit(struct backlog *backlog, struct parcel *parcel);
/* Works until every parcel is done. */
void backlog_finish(struct backlog *backlog);
void backlog_free(struct backlog *backlog);
