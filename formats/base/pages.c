#include "formats/base/pages.h"

#include "formats/base/memory.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <time.h>

enum {
    BATCH = 64 * 1024,
    HUGE_PAGE = 2 * 1024 * 1024,
    /* Small pages come first: a small package needs no more, and is spared clearing a huge one. */
    LEAD = 8 * BATCH,
    /* In nanoseconds; about twice what the same memory costs in small pages. */
    SLOW_HUGE_PAGE = 1500 * 1000,
};

/*
 * A virtual machine may return idle memory to its host by the huge page. Getting one back takes ten
 * times as long, and the kernel hands those out last: after the first, all will be slow.
 */
static atomic_bool huge_is_slow;

struct pages pages_map(size_t size)
{
    size = LEAD + (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    uint8_t *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        memory_exhausted();
    return (struct pages){mapping + -((uintptr_t)mapping + LEAD) % HUGE_PAGE, size, 0, mapping};
}

void pages_unmap(struct pages *pages)
{
    if (pages->mapping)
        munmap(pages->mapping, pages->size + HUGE_PAGE);
    *pages = (struct pages){0};
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void populate_huge(uint8_t *page)
{
    int64_t before = nanoseconds();
    madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
    madvise(page, HUGE_PAGE, MADV_POPULATE_WRITE);
    if (nanoseconds() - before > SLOW_HUGE_PAGE)
        huge_is_slow = true;
}

/* Where the kernel refuses the advice, each page is faulted in when it is first written. */
void pages_populate(struct pages *pages, size_t end)
{
    while (pages->ready < end) {
        uint8_t *next = pages->start + pages->ready;
        bool huge = !huge_is_slow && (uintptr_t)next % HUGE_PAGE == 0;
        if (huge)
            populate_huge(next);
        else
            madvise(next, BATCH, MADV_POPULATE_WRITE);
        pages->ready += huge ? HUGE_PAGE : BATCH;
    }
}
