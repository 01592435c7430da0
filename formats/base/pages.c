#include "formats/base/pages.h"

#include "formats/base/memory.h"

#include <sys/mman.h>

/* A multiple of every page size. */
enum { BATCH = 128 * 1024 };

struct pages pages_map(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        memory_exhausted();
    return (struct pages){start, size};
}

void pages_unmap(struct pages *pages)
{
    if (pages->start)
        munmap(pages->start, pages->size);
    *pages = (struct pages){0};
}

/* Before Linux 5.14 this fails, and each page is faulted in when it is first written. */
void pages_populate(struct pages *pages, size_t end)
{
    end = (end + BATCH - 1) / BATCH * BATCH;
    end = end < pages->size ? end : pages->size;
    madvise(pages->start + pages->ready, end - pages->ready, MADV_POPULATE_WRITE);
    pages->ready = end;
}
