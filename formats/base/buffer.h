/* Growing bytes. A zeroed buffer is empty; buffer_free makes it so again. */
#pragma once

#include "formats/base/bytes.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

void buffer_free(struct buffer *buffer);
/* For buffer_reserve. */
void buffer_grow(struct buffer *buffer, size_t more);

/* Room for `more` bytes after the end; the caller adds what it wrote to `size`. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
    if (!buffer->data || more > buffer->capacity - buffer->size)
        buffer_grow(buffer, more);
    if (!buffer->data)
        __builtin_unreachable();
    return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, struct bytes data)
{
    if (data.size)
        memcpy(buffer_reserve(buffer, data.size), bytes_data(data), data.size);
    buffer->size += data.size;
}

static inline void buffer_add_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Both are valid until the buffer next changes. */
const char *buffer_string(struct buffer *buffer);
static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return bytes_of(buffer->data, buffer->size);
}
