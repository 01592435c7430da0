/*
 * A large mapping that is filled from its start. Page faults would take a fifth of an inspection,
 * so pages are faulted in by the batch, and most are huge ones.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct pages {
    uint8_t *start;
    size_t size;
    size_t ready; /* how much has been faulted in */
    void *mapping;
};

/*
 * Has about the next `size` bytes, of all mappings, be small pages. They are a little slower, but
 * a virtual machine that has returned idle memory to its host takes ten times as long for huge
 * ones.
 */
void pages_prefer_small(uint32_t size);

/* At least `size` bytes. */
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
