#include "formats/base/memory.h"

#include "formats/base/slab.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*exhausted_handler)(void) = abort;

void memory_setup(void (*on_exhausted)(void))
{
    exhausted_handler = on_exhausted;
    json_set_alloc_funcs(slab_alloc, slab_free);
}

void memory_exhausted(void)
{
    exhausted_handler();
    abort();
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_alloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

char *memory_strdup(const char *text)
{
    return checked(strdup(text));
}

char *memory_printf(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}
