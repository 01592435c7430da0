#include "formats/base/buffer.h"

#include "formats/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_grow(struct buffer *buffer, size_t more)
{
    if (more > PTRDIFF_MAX - buffer->size)
        memory_exhausted();
    size_t doubled = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
    buffer->capacity = buffer->size + more > doubled ? buffer->size + more : doubled;
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, bytes_str(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        memory_exhausted();
    buffer_add(buffer, bytes_of(text, (size_t)length));
    free(text);
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return (const char *)buffer->data;
}
