/* Hashes a large member on other threads while the rest of it is still being read. */
#pragma once

#include "formats/base/digest.h"
#include "inspect/scan/backlog.h"

/* Only the reading thread calls these. The load's `data` is set, and will hold `size` bytes. */
struct trail *trail_new(struct pool *pool, struct load *load, size_t size, struct digest *sha256);
/* The first `size` bytes are there. After the last, the load's `reader` sets `*sha256`. */
void trail_advance(struct trail *trail, size_t size);
/* For a member that will never be whole. Afterwards no thread reads the load. */
void trail_abandon(struct trail *trail);
