/*
 * A large mapping that is filled from its start. Its pages are faulted in by the batch, which costs
 * a third less than one at a time. Huge pages are not asked for: in a virtual machine that returns
 * idle memory to its host, getting one back costs eight times as much.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct pages {
    uint8_t *start;
    size_t size;
    size_t ready; /* how much has been faulted in */
};

struct pages pages_map(size_t size);
/* Accepts zeroed pages, and leaves them so. */
void pages_unmap(struct pages *pages);
/* For pages_reach. */
void pages_populate(struct pages *pages, size_t end);

/* Says that all before the offset `end` is about to be written. */
static inline void pages_reach(struct pages *pages, size_t end)
{
    if (end > pages->ready)
        pages_populate(pages, end);
}
