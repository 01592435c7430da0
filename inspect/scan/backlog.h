/*
 * The memory of members that have been read but not yet visited. It is one ring that is used again
 * and again, so that it is bounded and no page is faulted in twice. When it is full the reader
 * stops reading and helps to visit. Only the reading thread calls these.
 */
#pragma once

#include "formats/base/pages.h"
#include "inspect/scan/pool.h"

#include <stdatomic.h>

/* The largest member that the ring takes. */
enum { BACKLOG_LARGEST = 16 * 1024 * 1024 };

/* One member's bytes. */
struct load {
    uint8_t *data;
    size_t size;
    struct load *next;
    struct pages *pages; /* that hold `data`, if it is neither in the ring nor from malloc */
    struct task *reader; /* optional: another task that needs the bytes */
    atomic_uint sharers; /* who else will release it */
    bool in_ring;
};

/* The last to call it frees the bytes. The backlog calls it once for what is submitted. */
void load_release(struct load *load);

/* Zeroed, with the first two set, it is ready. */
struct backlog {
    struct pool *pool;
    void (*visit)(struct load *load, struct arena *arena);
    struct pages ring;
    size_t wanted;     /* how much of the ring is worth faulting in */
    size_t head, tail; /* the ring is in use from `tail` up to `head` */
    size_t outside_size;
    /* Small members go to the pool together. The newest parcel may still be open for more. */
    struct parcel *oldest, *newest, *open;
};

/* Sets `data` and `in_ring` for a load of `size` bytes, at most BACKLOG_LARGEST. */
void backlog_reserve(struct backlog *backlog, struct load *load);
/* Waits until holding `size` more bytes outside the ring is reasonable. */
void backlog_make_room(struct backlog *backlog, size_t size);
/* Has the load visited. A reserved load that is never submitted takes no room. */
void backlog_submit(struct backlog *backlog, struct load *load);
/* Works until every load has been visited. */
void backlog_finish(struct backlog *backlog);
void backlog_free(struct backlog *backlog);
