/*
 * The one way to read binary input. A read past the end sets `failed`, which stays set, and gives
 * zero or an empty view: read a whole record, then test `failed` once.
 */
#pragma once

#include "formats/base/bytes.h"

struct cursor {
    struct bytes rest;
    bool big_endian;
    bool failed;
};

static inline struct cursor cursor_at(struct bytes all, uint64_t offset, bool big_endian)
{
    return (struct cursor){bytes_from(all, offset), big_endian, offset > all.size};
}

static inline struct bytes cursor_take(struct cursor *cursor, uint64_t size)
{
    struct bytes taken;
    if (!bytes_slice(cursor->rest, 0, size, &taken))
        cursor->failed = true;
    cursor->rest = bytes_from(cursor->rest, size);
    return taken;
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
    (void)cursor_take(cursor, size);
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *cursor, unsigned width)
{
    struct bytes raw = cursor_take(cursor, width);
    uint64_t value = 0;
    for (size_t i = 0; i < raw.size; i++)
        value = value << 8 | raw.data[cursor->big_endian ? i : raw.size - 1 - i];
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_uint(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_uint(cursor, 8);
}

static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor->failed = true;
    return 0;
}

/* A string without its NUL, which must be there. */
static inline struct bytes cursor_string(struct cursor *cursor)
{
    struct bytes text = cursor_take(cursor, bytes_until(cursor->rest, 0).size);
    cursor_skip(cursor, 1);
    return text;
}

/* A cursor over the next `size` bytes only, for a nested record. */
static inline struct cursor cursor_record(struct cursor *cursor, uint64_t size)
{
    struct bytes record = cursor_take(cursor, size);
    return (struct cursor){record, cursor->big_endian, cursor->failed};
}
