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

uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
    if (!buffer->data || more > buffer->capacity - buffer->size) {
        if (more > PTRDIFF_MAX - buffer->size)
            memory_exhausted();
        size_t doubled = buffer->capacity ? buffer->capacity * 2 : FIRST_CAPACITY;
        buffer->capacity = buffer->size + more > doubled ? buffer->size + more : doubled;
        buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
    }
    return buffer->data + buffer->size;
}

void buffer_add(struct buffer *buffer, struct bytes data)
{
    if (data.size)
        memcpy(buffer_reserve(buffer, data.size), data.data, data.size);
    buffer->size += data.size;
}

void buffer_add_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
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
