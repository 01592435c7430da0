#include "formats/base/pages.h"

#include "formats/base/memory.h"

#include <sys/mman.h>

enum {
    BATCH = 64 * 1024,
    HUGE_PAGE = 2 * 1024 * 1024,
    /* Small pages come first: a small package needs no more, and is spared clearing a huge one. */
    LEAD = 8 * BATCH,
};

struct pages pages_map(size_t size)
{
    size = LEAD + (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    uint8_t *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        memory_exhausted();
    uint8_t *start = mapping + -((uintptr_t)mapping + LEAD) % HUGE_PAGE;
    madvise(start + LEAD, size - LEAD, MADV_HUGEPAGE);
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
    size_t step = end <= LEAD ? BATCH : HUGE_PAGE;
    size_t from = end <= LEAD ? 0 : LEAD;
    end = from + (end - from + step - 1) / step * step;
    madvise(pages->start + pages->ready, end - pages->ready, MADV_POPULATE_WRITE);
    pages->ready = end;
}
