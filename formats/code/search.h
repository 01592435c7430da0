/* Searches of source text, sixteen bytes at a time. */
#pragma once

#include "formats/base/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t search_block __attribute__((vector_size(16)));

/* The index of the first byte of `hits` that is set, or the size of a block. */
static inline size_t search_first_hit(search_block hits)
{
#ifdef __SSE2__
    return (size_t)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)hits) | 1U << sizeof hits);
#else
    uint64_t halves[2];
    memcpy(halves, &hits, sizeof halves);
    size_t index = halves[0] ? 0 : halves[1] ? sizeof hits / 2 : sizeof hits;
    while (index < sizeof hits && !hits[index])
        index++;
    return index;
#endif
}

/* The first offset from `at` on that holds a byte of `set`, a short literal; else the size. */
__attribute__((always_inline)) static inline size_t search_any(struct bytes text, size_t at,
                                                               struct bytes set)
{
    for (search_block block; at + sizeof block <= text.size; at += sizeof block) {
        memcpy(&block, text.data + at, sizeof block);
        search_block hits = {0};
#pragma GCC unroll 16
        for (size_t i = 0; i < set.size; i++)
            hits |= (search_block)(block == set.data[i]);
        size_t index = search_first_hit(hits);
        if (index < sizeof block)
            return at + index;
    }
    while (at < text.size && !memchr(set.data, text.data[at], set.size))
        at++;
    return at < text.size ? at : text.size;
}

/* The first offset from `at` on where `first` is followed by `second`; else the size. */
static inline size_t search_pair(struct bytes text, size_t at, uint8_t first, uint8_t second)
{
    for (search_block block, next; at + sizeof block < text.size; at += sizeof block) {
        memcpy(&block, text.data + at, sizeof block);
        memcpy(&next, text.data + at + 1, sizeof next);
        size_t index = search_first_hit((search_block)((block == first) & (next == second)));
        if (index < sizeof block)
            return at + index;
    }
    for (; at + 1 < text.size; at++)
        if (text.data[at] == first && text.data[at + 1] == second)
            return at;
    return text.size;
}

/* The sum of a block's bytes. */
static inline size_t search_sum(search_block block)
{
#ifdef __SSE2__
    __m128i halves = _mm_sad_epu8((__m128i)block, _mm_setzero_si128());
    return (size_t)_mm_cvtsi128_si32(halves) + (size_t)_mm_extract_epi16(halves, 4);
#else
    size_t sum = 0;
    for (size_t i = 0; i < sizeof block; i++)
        sum += block[i];
    return sum;
#endif
}

static inline size_t search_count(struct bytes text, uint8_t byte)
{
    static const search_block places = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
    size_t count = 0;
    size_t at = 0;
    search_block block;
    if (text.size < sizeof block) {
        for (; at < text.size; at++)
            count += text.data[at] == byte;
        return count;
    }
    for (; at + sizeof block <= text.size; at += sizeof block) {
        memcpy(&block, text.data + at, sizeof block);
        count += search_sum((search_block)(block == byte) & 1);
    }
    /* The last block overlaps what has been counted. */
    memcpy(&block, text.data + text.size - sizeof block, sizeof block);
    return count +
           search_sum((search_block)((block == byte) & (places < (uint8_t)(text.size - at))) & 1);
}
