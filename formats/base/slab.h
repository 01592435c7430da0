/*
 * Memory for JSON values and arena blocks. A large report is millions of small allocations, which
 * with malloc cost more in bookkeeping and page faults than the parsing that they record. Each
 * thread carves them from large mappings and reuses what it frees; nothing goes back to the system.
 * Under a sanitizer these are malloc and free.
 */
#pragma once

#include <stddef.h>

/* Aligned for pointers and 64-bit numbers. */
void *slab_alloc(size_t size) __attribute__((returns_nonnull));
/* Any thread may free any block. Accepts NULL. */
void slab_free(void *block);
