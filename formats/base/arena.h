/* Results live in an arena and die together. A zeroed arena is ready. One thread at a time. */
#pragma once

#include "formats/base/bytes.h"

#include <stdarg.h>

struct arena {
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
    uint8_t *next;
    size_t left;
};

/* Runs the cleanups, newest first, and leaves the arena ready again. */
void arena_free(struct arena *arena);
/* Has arena_free call `release(object)`. */
void arena_defer(struct arena *arena, void (*release)(void *), void *object);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

/* Copies, each followed by a NUL. */
char *arena_string(struct arena *arena, struct bytes text);
struct bytes arena_copy(struct arena *arena, struct bytes data);
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* A growing array in an arena; zeroed, it is empty. */
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
    }

/* Appends a zeroed item and gives its address. Earlier addresses of items become stale. */
#define LIST_PUSH(arena, list)                                                                     \
    ((list)->items =                                                                               \
         arena_grow(arena, (list)->items, (list)->count, sizeof(__typeof__(*(list)->items))),      \
     &(list)->items[(list)->count++])

#define LIST_SORT(list, compare)                                                                   \
    arena_sort((list)->items, (list)->count, sizeof(__typeof__(*(list)->items)), compare)

/* For the macros above. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
void arena_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
