/* Hands sketches to the pool by the batch. Only so many wait, which bounds their memory. */
#include "inspect/code/code.h"
#include "inspect/code/sketch.h"

enum {
    BATCHES = 64,
    BATCH_WEIGHT = 128 * 1024,
    ROW_WEIGHT = 1024, /* in the pool's terms */
};

struct batch {
    struct task task;
    struct pool *pool; /* set once it is submitted */
    struct arena arena;
    LIST_OF(struct sketch) sketches;
};

static bool write_batch(struct task *task, unsigned thread)
{
    struct batch *batch = (struct batch *)task;
    struct easel easel = {pool_arena(batch->pool, thread)};
    for (size_t i = 0; i < batch->sketches.count; i++)
        portrait_write(&easel, &batch->sketches.items[i]);
    easel_free(&easel);
    return false;
}

static void clear(struct batch *batch)
{
    if (batch->pool)
        pool_finish_task(batch->pool, &batch->task);
    arena_free(&batch->arena);
    *batch = (struct batch){0};
}

static void submit(struct studio *studio)
{
    struct batch *batch = &studio->batches[studio->current];
    batch->task.run = write_batch;
    batch->pool = studio->pool;
    pool_submit(studio->pool, &batch->task);
    studio->current = (studio->current + 1) % BATCHES;
    clear(&studio->batches[studio->current]);
}

struct studio *studio_new(struct program *program, struct pool *pool)
{
    struct arena *arena = program->resolver->arena;
    struct studio *studio = ARENA_NEW(arena, struct studio);
    *studio = (struct studio){program, pool, arena_alloc(arena, BATCHES, sizeof(struct batch))};
    return studio;
}

struct arena *studio_arena(struct studio *studio)
{
    return &studio->batches[studio->current].arena;
}

static size_t weight_of(const struct sketch *sketch)
{
    size_t weight = ROW_WEIGHT * (1 + sketch->fields.count + sketch->members.count);
    for (size_t i = 0; sketch->symbol && i < sketch->symbol->declarations.count; i++)
        weight += CODE_BYTE_WEIGHT * sketch->symbol->declarations.items[i]->text.size;
    return weight;
}

struct portrait *studio_submit(struct studio *studio, struct sketch *sketch, struct bytes name)
{
    struct batch *batch = &studio->batches[studio->current];
    sketch->portrait = ARENA_NEW(studio->program->resolver->arena, struct portrait);
    sketch->portrait->name = name;
    *LIST_PUSH(&batch->arena, &batch->sketches) = *sketch;
    batch->task.weight += weight_of(sketch);
    if (batch->task.weight >= BATCH_WEIGHT)
        submit(studio);
    return sketch->portrait;
}

void studio_finish(struct studio *studio)
{
    submit(studio);
    for (size_t i = 0; i < BATCHES; i++)
        clear(&studio->batches[i]);
}
