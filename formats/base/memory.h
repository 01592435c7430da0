/* Allocation that never returns NULL, so that no reader has a half-built result to explain. */
#pragma once

#include <stddef.h>

/* The handler runs when memory runs out and must not return. Also puts jansson on slab.h. */
void memory_setup(void (*on_exhausted)(void));

/* For a library call that reports a failed allocation. */
_Noreturn void memory_exhausted(void);

/* All are released with free(). */
void *memory_alloc(size_t size) __attribute__((returns_nonnull));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_strdup(const char *text) __attribute__((returns_nonnull));
char *memory_printf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
