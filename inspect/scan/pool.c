#include "inspect/scan/pool.h"

#include "formats/base/memory.h"

#include <pthread.h>
#include <stdlib.h>

/* Waking a thread costs about as much as touching a tenth of this many bytes. */
enum { WORTH_WAKING = 128 * 1024, STACK_SIZE = 8 * 1024 * 1024 };

struct queue {
    struct task *first, *last;
};

struct helper {
    struct pool *pool;
    pthread_t thread;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_waits, task_ended;
    struct queue urgent, background;
    size_t unannounced; /* the weight submitted since a thread was last woken */
    unsigned started, most, idle;
    bool closing;
    struct helper helpers[];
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
    struct helper *helper = context;
    struct pool *pool = helper->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (run_one(pool, (unsigned)(helper - pool->helpers) + 1))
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
    struct helper *helper = &pool->helpers[pool->started];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    helper->pool = pool;
    if (pthread_create(&helper->thread, &attributes, help, helper) == 0)
        pool->started++;
    else
        pool->most = pool->started;
    pthread_attr_destroy(&attributes);
}

struct pool *pool_new(unsigned threads)
{
    struct pool *pool = memory_zeroed(1, sizeof *pool + threads * sizeof *pool->helpers);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_waits, NULL);
    pthread_cond_init(&pool->task_ended, NULL);
    pool->most = threads - 1;
    return pool;
}

void pool_free(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_waits);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        pthread_join(pool->helpers[i].thread, NULL);
    free(pool);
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
