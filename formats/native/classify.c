#include "formats/native/classify.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum { PAST_THE_END = 0xff };

/* The compiler's own vectors, which become NEON, SSE2 or plain loops. */
typedef uint8_t lanes __attribute__((vector_size(16)));

/* Each lane must be 0 or 0xff. The multiplication gathers one bit from each of eight lanes. */
static uint64_t bits_of(lanes truth)
{
    static const lanes weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint64_t halves[2];
    truth &= weights;
    memcpy(halves, &truth, sizeof halves);
    return halves[0] * 0x0101010101010101U >> 56 | (halves[1] * 0x0101010101010101U >> 56) << 8;
}

/* Reads one byte more than the block. */
static struct classes classify_block(const uint8_t *block, const struct pairs *pairs)
{
    struct classes classes = {0};
    for (unsigned at = 0; at < CLASSIFY_BLOCK; at += sizeof(lanes)) {
        lanes here;
        lanes next;
        lanes paired = {0};
        memcpy(&here, block + at, sizeof here);
        memcpy(&next, block + at + 1, sizeof next);
        for (unsigned i = 0; i < CLASSIFY_PAIRS; i++)
            if ((pairs->first[i] & 15) == i)
                paired |= (lanes)((here == pairs->first[i]) & (next == pairs->second[i]));
        lanes printable = (lanes)((here >= ' ') & (here <= '~'));
        classes.printable |= bits_of(printable) << at;
        classes.wide |= bits_of(printable & (lanes)(next == 0)) << at;
        classes.paired |= bits_of(paired) << at;
    }
    return classes;
}

void classify_portably(struct bytes data, const struct pairs *pairs, struct classes *blocks,
                       size_t count)
{
    for (size_t i = 0; i < count; i++, data = bytes_from(data, CLASSIFY_BLOCK)) {
        if (data.size > CLASSIFY_BLOCK) {
            blocks[i] = classify_block(data.data, pairs);
            continue;
        }
        uint8_t padded[CLASSIFY_BLOCK + 1];
        memset(padded, PAST_THE_END, sizeof padded);
        if (data.size)
            memcpy(padded, data.data, data.size);
        blocks[i] = classify_block(padded, pairs);
    }
}

#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2")))

AVX2 static inline struct classes classify_half(const uint8_t *half, __m256i first, __m256i second)
{
    __m256i here = _mm256_loadu_si256((const void *)half);
    __m256i next = _mm256_loadu_si256((const void *)(half + 1));
    /* Adding one makes DEL negative, so one signed comparison tests both ends of the range. */
    __m256i printable =
        _mm256_cmpgt_epi8(_mm256_add_epi8(here, _mm256_set1_epi8(1)), _mm256_set1_epi8(' '));
    __m256i wide = _mm256_and_si256(printable, _mm256_cmpeq_epi8(next, _mm256_setzero_si256()));
    __m256i index = _mm256_and_si256(here, _mm256_set1_epi8(15));
    __m256i paired = _mm256_and_si256(_mm256_cmpeq_epi8(here, _mm256_shuffle_epi8(first, index)),
                                      _mm256_cmpeq_epi8(next, _mm256_shuffle_epi8(second, index)));
    return (struct classes){(uint32_t)_mm256_movemask_epi8(printable),
                            (uint32_t)_mm256_movemask_epi8(wide),
                            (uint32_t)_mm256_movemask_epi8(paired)};
}

AVX2 static void classify_avx2(const uint8_t *data, const struct pairs *pairs,
                               struct classes *blocks, size_t count)
{
    __m256i first = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)pairs->first));
    __m256i second = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)pairs->second));
    for (size_t i = 0; i < count; i++, data += CLASSIFY_BLOCK) {
        struct classes low = classify_half(data, first, second);
        struct classes high = classify_half(data + CLASSIFY_BLOCK / 2, first, second);
        blocks[i] = (struct classes){low.printable | high.printable << 32,
                                     low.wide | high.wide << 32, low.paired | high.paired << 32};
    }
}
#endif

void classify(struct bytes data, const struct pairs *pairs, struct classes *blocks, size_t count)
{
    size_t done = 0;
#if defined(__x86_64__)
    if (data.size && __builtin_cpu_supports("avx2")) {
        size_t whole = (data.size - 1) / CLASSIFY_BLOCK;
        done = whole < count ? whole : count;
        classify_avx2(data.data, pairs, blocks, done);
    }
#endif
    classify_portably(bytes_from(data, done * CLASSIFY_BLOCK), pairs, blocks + done, count - done);
}
