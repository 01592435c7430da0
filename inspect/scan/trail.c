#include "inspect/scan/trail.h"

enum { STEP = 512 * 1024 };

struct trail {
    struct pool *pool;
    struct load *load;
    struct digest *sha256;
    struct hasher *hasher;
    size_t size, hashed;
    atomic_size_t arrived;
    /* Whoever raises it from 0 starts a task, which runs until it has brought it back. */
    atomic_size_t calls;
};

struct pursuit {
    struct task task;
    struct trail *trail;
};

static bool pursue(struct task *task, unsigned thread)
{
    struct trail *trail = ((struct pursuit *)task)->trail;
    (void)thread;
    do {
        size_t arrived = trail->arrived;
        if (arrived == trail->hashed)
            continue;
        hasher_add(trail->hasher,
                   bytes_of(trail->load->data + trail->hashed, arrived - trail->hashed));
        trail->hashed = arrived;
        if (arrived == trail->size) {
            *trail->sha256 = hasher_finish(trail->hasher);
            load_release(trail->load);
        }
    } while (--trail->calls);
    return false;
}

struct trail *trail_new(struct pool *pool, struct load *load, size_t size, struct digest *sha256)
{
    struct trail *trail = ARENA_NEW(pool_arena(pool, 0), struct trail);
    *trail = (struct trail){pool, load, sha256, hasher_new(DIGEST_SHA256), size};
    load->sharers++;
    return trail;
}

void trail_advance(struct trail *trail, size_t size)
{
    if (size < trail->arrived + STEP && size < trail->size)
        return;
    trail->arrived = size;
    if (trail->calls++)
        return;
    struct pursuit *pursuit = ARENA_NEW(pool_arena(trail->pool, 0), struct pursuit);
    *pursuit = (struct pursuit){{pursue, STEP}, trail};
    trail->load->reader = &pursuit->task;
    pool_submit(trail->pool, &pursuit->task);
}

void trail_abandon(struct trail *trail)
{
    if (trail->load->reader)
        pool_finish_task(trail->pool, trail->load->reader);
    if (trail->hashed == trail->size)
        return;
    hasher_finish(trail->hasher);
    load_release(trail->load);
}
