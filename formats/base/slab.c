#include "formats/base/slab.h"

#include "formats/base/memory.h"
#include "formats/base/pages.h"

#include <stdint.h>
#include <stdlib.h>

#ifdef ASSAY_SANITIZED

void *slab_alloc(size_t size)
{
    return memory_alloc(size);
}

void slab_free(void *block)
{
    free(block);
}

#else

enum {
    STEP = 8,
    STEPPED = 256, /* up to here each STEP is a class; beyond, each eighth of a power of two */
    LARGEST = 256 * 1024,
    CLASSES = 128,
    FROM_MALLOC = 0,
    CHUNK = 16 * 1024 * 1024,
};

/* Before each block. */
union head {
    size_t class;
    union head *next_free;
};

static _Thread_local struct {
    union head *unused[CLASSES];
    struct pages pages;
    size_t used;
} heap;

/* Rounds `*size` up to the class's. */
static size_t class_of(size_t *size)
{
    if (*size <= STEPPED) {
        *size = (*size + STEP - 1) / STEP * STEP;
        return *size / STEP;
    }
    unsigned shift = 60 - (unsigned)__builtin_clzll(*size - 1);
    size_t eighths = ((*size - 1) >> shift) + 1;
    *size = eighths << shift;
    return STEPPED / STEP + (shift - 5) * 8 + (eighths - 8);
}

static void *carve(size_t size)
{
    if (size > heap.pages.size - heap.used) {
        heap.pages = pages_map(CHUNK);
        heap.used = 0;
    }
    heap.used += size;
    pages_reach(&heap.pages, heap.used);
    return heap.pages.start + heap.used - size;
}

void *slab_alloc(size_t size)
{
    if (size > PTRDIFF_MAX)
        memory_exhausted();
    size += sizeof(union head);
    size_t class = size > LARGEST ? FROM_MALLOC : class_of(&size);
    union head *head = heap.unused[class];
    if (head)
        heap.unused[class] = head->next_free;
    else
        head = class == FROM_MALLOC ? memory_alloc(size) : carve(size);
    head->class = class;
    return head + 1;
}

void slab_free(void *block)
{
    if (!block)
        return;
    union head *head = (union head *)block - 1;
    size_t class = head->class;
    if (class == FROM_MALLOC) {
        free(head);
        return;
    }
    head->next_free = heap.unused[class];
    heap.unused[class] = head;
}

#endif
