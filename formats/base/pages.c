#include "formats/base/pages.h"

#include "formats/base/memory.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
    BATCH = 64 * 1024,
    HUGE_PAGE = 2 * 1024 * 1024,
    /* Small pages come first: a small package needs no more, and is spared clearing a huge one. */
    LEAD = 8 * BATCH,
};

static atomic_llong small_allowed;

void pages_prefer_small(uint32_t size)
{
    small_allowed = size;
}

struct pages pages_map(size_t size)
{
    size = LEAD + (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    uint8_t *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        memory_exhausted();
    uint8_t *start = mapping + -((uintptr_t)mapping + LEAD) % HUGE_PAGE;
    return (struct pages){start, size, 0, mapping};
}

void pages_unmap(struct pages *pages)
{
    if (pages->mapping)
        munmap(pages->mapping, pages->size + HUGE_PAGE);
    *pages = (struct pages){0};
}

/* Where the kernel refuses the advice, each page is faulted in when it is first written. */
void pages_populate(struct pages *pages, size_t end)
{
    while (pages->ready < end) {
        uint8_t *next = pages->start + pages->ready;
        size_t step = BATCH;
        if ((uintptr_t)next % HUGE_PAGE == 0 &&
            atomic_fetch_sub(&small_allowed, HUGE_PAGE) < HUGE_PAGE) {
            step = HUGE_PAGE;
            madvise(next, step, MADV_HUGEPAGE);
        }
        madvise(next, step, MADV_POPULATE_WRITE);
        pages->ready += step;
    }
}
