/*
 * Threads that run tasks. The thread that owns the pool is number 0 and works too, whenever it
 * would otherwise wait. The others start only once there is enough to do, so a small package has
 * none.
 */
#pragma once

#include "formats/base/arena.h"

struct task {
    /* Returns true to be run again later: a long task comes in slices. */
    bool (*run)(struct task *task, unsigned thread);
    size_t weight;   /* about how many bytes it will touch */
    bool background; /* runs only when no other task waits */
    bool done;       /* read it in pool_work_until's condition only */
    struct task *next;
};

struct pool *pool_new(unsigned threads);
/* Tasks that have not started never will. */
void pool_free(struct pool *pool);
/* How many threads it may have. */
unsigned pool_size(const struct pool *pool);
/* A thread's own, which lasts as long as the pool. */
struct arena *pool_arena(struct pool *pool, unsigned thread);

/* Only the owner calls these. */
void pool_submit(struct pool *pool, struct task *task);
/* `reached` runs with the pool locked, and must come true once enough tasks are done. */
void pool_work_until(struct pool *pool, bool (*reached)(void *context), void *context);
void pool_finish_task(struct pool *pool, struct task *task);

/* Calls `work` for each index below `count`, on all threads, and waits. `weight` is of them all. */
void pool_for_each(struct pool *pool, size_t count, size_t weight,
                   void (*work)(void *context, size_t index, struct arena *arena), void *context);
