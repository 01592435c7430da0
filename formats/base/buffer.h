/* Growing bytes. A zeroed buffer is empty; buffer_free makes it so again. */
#pragma once

#include "formats/base/bytes.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

void buffer_free(struct buffer *buffer);
/* Room for `more` bytes after the end; the caller adds what it wrote to `size`. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t more);
void buffer_add(struct buffer *buffer, struct bytes data);
void buffer_add_byte(struct buffer *buffer, uint8_t byte);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Both are valid until the buffer next changes. */
const char *buffer_string(struct buffer *buffer);
static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return bytes_of(buffer->data, buffer->size);
}
