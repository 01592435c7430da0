#include "formats/base/arena.h"

#include "formats/base/memory.h"
#include "formats/base/slab.h"

#include <stdio.h>
#include <stdlib.h>

/* Under AddressSanitizer every allocation is a block of its own, so that overruns are seen. */
#ifdef ASSAY_SANITIZED
enum { BLOCK_SIZE = 4 };
#else
enum { BLOCK_SIZE = 32 * 1024 - 16 };
#endif
enum { ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *older;
    uint8_t data[];
};

struct arena_cleanup {
    struct arena_cleanup *older;
    void (*release)(void *);
    void *object;
};

void arena_free(struct arena *arena)
{
    for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->older)
        cleanup->release(cleanup->object);
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->older;
        slab_free(block);
    }
    *arena = (struct arena){0};
}

void arena_defer(struct arena *arena, void (*release)(void *), void *object)
{
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup);
    *cleanup = (struct arena_cleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

static uint8_t *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = slab_alloc(sizeof *block + size);
    block->older = arena->blocks;
    arena->blocks = block;
    return block->data;
}

static void *reserve(struct arena *arena, size_t size)
{
    if (size >= BLOCK_SIZE / 4 || !size)
        return add_block(arena, size);
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size >= arena->left) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->left = BLOCK_SIZE;
    }
    void *start = arena->next;
    arena->next += size;
    arena->left -= size;
    return start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
        memory_exhausted();
    return memset(reserve(arena, total), 0, total);
}

char *arena_string(struct arena *arena, struct bytes text)
{
    char *copy = reserve(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

struct bytes arena_copy(struct arena *arena, struct bytes data)
{
    return bytes_of(arena_string(arena, data), data.size);
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char *text;
    int length = vasprintf(&text, format, args);
    if (length < 0)
        memory_exhausted();
    char *copy = arena_string(arena, bytes_of(text, (size_t)length));
    free(text);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

/* The capacity is not stored: it is one, as most lists need, or the next power of two from four. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count == 0)
        return arena_alloc(arena, 1, size);
    if (count != 2 && (count & (count - 1)) == 0)
        return memcpy(arena_alloc(arena, count == 1 ? 4 : count * 2, size), items, count * size);
    memset((uint8_t *)items + count * size, 0, size);
    return items;
}

void arena_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
