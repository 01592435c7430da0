/* What one target may unpack to, shared by all threads. Once it is spent, all reading stops. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/error.h"

#include <stdatomic.h>

/* Zeroed, it is ready. Each call returns false once any limit has been passed. */
struct budget {
    atomic_uint_least64_t packed;
    /* Counted apart, since most of what a decompressor gives is then a member's content. */
    atomic_uint_least64_t decompressed, content;
    atomic_uint_least64_t entries, path_bytes;
    atomic_bool spent;
    struct error why; /* read it only when all threads are idle */
};

bool budget_add_entry(struct budget *budget, struct bytes path);
bool budget_add_path(struct budget *budget, size_t size);
bool budget_add_content(struct budget *budget, uint64_t size);
/* Whether what an archive declares would fit. Counts nothing, and does not spend the budget. */
bool budget_has_room(const struct budget *budget, uint64_t entries, uint64_t size,
                     struct error *why);
/* A watcher for stream_watched. */
bool budget_watch(void *budget, struct bytes chunk, struct error *error);
