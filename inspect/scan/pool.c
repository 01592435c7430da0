#include "inspect/scan/pool.h"

#include "formats/base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Waking a thread costs about as much as touching a tenth of this many bytes. */
enum { WORTH_WAKING = 128 * 1024, STACK_SIZE = 8 * 1024 * 1024 };
enum { CACHE_LINE = 64, TURNS_OF_A_THREAD = 64 };

struct queue {
    struct task *first, *last;
};

struct thread {
    uint8_t apart[CACHE_LINE]; /* from what other threads write */
    struct pool *pool;
    pthread_t handle;
    struct arena arena;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_waits, task_ended;
    struct queue urgent, background;
    size_t unannounced;                 /* the weight submitted since a thread was last woken */
    unsigned size, started, most, idle; /* the last three count helpers */
    bool closing;
    struct thread threads[];
};

static void push(struct pool *pool, struct task *task)
{
    struct queue *queue = task->background ? &pool->background : &pool->urgent;
    task->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

/* Called, and returns, with the lock held. False if no task waits. */
static bool run_one(struct pool *pool, unsigned thread)
{
    struct queue *queue = pool->urgent.first ? &pool->urgent : &pool->background;
    struct task *task = queue->first;
    if (!task)
        return false;
    queue->first = task->next;
    pthread_mutex_unlock(&pool->lock);
    bool again = task->run(task, thread);
    pthread_mutex_lock(&pool->lock);
    if (again)
        push(pool, task);
    else
        task->done = true;
    pthread_cond_signal(again && pool->idle && thread == 0 ? &pool->work_waits : &pool->task_ended);
    return true;
}

static void *help(void *context)
{
    struct thread *helper = context;
    struct pool *pool = helper->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (run_one(pool, (unsigned)(helper - pool->threads)))
            continue;
        pool->idle++;
        pthread_cond_wait(&pool->work_waits, &pool->lock);
        pool->idle--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* A thread that the system refuses only makes the others work longer. */
static void start_helper(struct pool *pool)
{
    struct thread *helper = &pool->threads[1 + pool->started];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    helper->pool = pool;
    if (pthread_create(&helper->handle, &attributes, help, helper) == 0)
        pool->started++;
    else
        pool->most = pool->started;
    pthread_attr_destroy(&attributes);
}

struct pool *pool_new(unsigned threads)
{
    struct pool *pool = memory_zeroed(1, sizeof *pool + threads * sizeof *pool->threads);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_waits, NULL);
    pthread_cond_init(&pool->task_ended, NULL);
    pool->size = threads;
    pool->most = threads - 1;
    return pool;
}

void pool_free(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_waits);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 1; i <= pool->started; i++)
        pthread_join(pool->threads[i].handle, NULL);
    for (unsigned i = 0; i < pool->size; i++)
        arena_free(pool_arena(pool, i));
    free(pool);
}

unsigned pool_size(const struct pool *pool)
{
    return pool->size;
}

struct arena *pool_arena(struct pool *pool, unsigned thread)
{
    return &pool->threads[thread].arena;
}

void pool_submit(struct pool *pool, struct task *task)
{
    pthread_mutex_lock(&pool->lock);
    push(pool, task);
    pool->unannounced += task->weight;
    if (pool->unannounced >= WORTH_WAKING) {
        pool->unannounced = 0;
        if (pool->idle)
            pthread_cond_signal(&pool->work_waits);
        else if (pool->started < pool->most)
            start_helper(pool);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_work_until(struct pool *pool, bool (*reached)(void *context), void *context)
{
    pthread_mutex_lock(&pool->lock);
    while (!reached(context))
        if (!run_one(pool, 0))
            pthread_cond_wait(&pool->task_ended, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static bool is_done(void *task)
{
    return ((struct task *)task)->done;
}

void pool_finish_task(struct pool *pool, struct task *task)
{
    pool_work_until(pool, is_done, task);
}

struct loop {
    struct pool *pool;
    size_t count, stride;
    void (*work)(void *context, size_t index, struct arena *arena);
    void *context;
    atomic_size_t next;
};

struct share {
    struct task task;
    struct loop *loop;
};

static bool take_turns(struct task *task, unsigned thread)
{
    struct loop *loop = ((struct share *)task)->loop;
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->stride)) < loop->count;)
        for (size_t i = first; i < first + loop->stride && i < loop->count; i++)
            loop->work(loop->context, i, pool_arena(loop->pool, thread));
    return false;
}

void pool_for_each(struct pool *pool, size_t count, size_t weight,
                   void (*work)(void *context, size_t index, struct arena *arena), void *context)
{
    size_t threads = count < pool->size ? count : pool->size;
    size_t helpers = threads && weight >= WORTH_WAKING ? threads - 1 : 0;
    struct loop loop = {pool, count, 1 + count / (helpers + 1) / TURNS_OF_A_THREAD, work, context};
    struct share *shares = memory_zeroed(helpers, sizeof *shares);
    for (size_t i = 0; i < helpers; i++) {
        shares[i] = (struct share){{take_turns, weight}, &loop};
        pool_submit(pool, &shares[i].task);
    }
    take_turns(&(struct share){.loop = &loop}.task, 0);
    for (size_t i = 0; i < helpers; i++)
        pool_finish_task(pool, &shares[i].task);
    free(shares);
}
