#include "formats/code/sieve.h"

#include "formats/code/syntax.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* A short word allows almost anything after it, so each short length has a group to itself. */
enum { SHORTEST = 2, SHORT_GROUPS = 3, LONG_GROUPS = 5, WORDS_IN_A_ROW = 9 };

static void allow(struct sieve *sieve, size_t place, unsigned byte, unsigned group)
{
    sieve->low[place][byte & 15] |= (uint8_t)(1U << group);
    sieve->high[place][byte >> 4] |= (uint8_t)(1U << group);
}

void sieve_add(struct sieve *sieve, struct bytes word)
{
    unsigned group = word.size < SHORTEST + SHORT_GROUPS
                         ? (unsigned)word.size - SHORTEST
                         : SHORT_GROUPS + sieve->long_words++ / WORDS_IN_A_ROW % LONG_GROUPS;
    for (size_t place = 0; place < SIEVE_PLACES; place++) {
        if (place > 0 && place <= word.size) {
            allow(sieve, place, word.data[place - 1], group);
            continue;
        }
        /* Bundlers number their copies of a name, and not all space is ASCII. */
        for (unsigned byte = 0; byte < 256; byte++)
            if (place > word.size + 1 || byte <= '9' || byte >= 0x80 ||
                !syntax_is_word((uint8_t)byte))
                allow(sieve, place, byte, group);
    }
}

static bool stops_at(const struct sieve *sieve, struct bytes text, size_t at, bool braces)
{
    uint8_t byte = text.data[at];
    if (!syntax_is_word(byte))
        return byte == '"' || byte == '\'' || byte == '`' || byte == '/' ||
               (braces && (byte == '{' || byte == '}'));
    unsigned groups = UINT8_MAX;
    for (size_t place = 0; place < SIEVE_PLACES && groups; place++) {
        byte = at + place - 1 < text.size ? text.data[at + place - 1] : ' ';
        groups &= sieve->low[place][byte & 15] & sieve->high[place][byte >> 4];
    }
    return groups;
}

static size_t next_by_bytes(const struct sieve *sieve, struct bytes text, size_t at, bool braces)
{
    while (at < text.size && !stops_at(sieve, text, at, braces))
        at++;
    return at;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256i look_up(const uint8_t *table, __m256i halves)
{
    __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return _mm256_shuffle_epi8(both, halves & _mm256_set1_epi8(15));
}

AVX2 static inline __m256i equal(__m256i block, char byte)
{
    return _mm256_cmpeq_epi8(block, _mm256_set1_epi8(byte));
}

/* `at` is not 0. */
AVX2 static size_t next_by_blocks(const struct sieve *sieve, struct bytes text, size_t at,
                                  bool braces)
{
    for (; at + sizeof(__m256i) + SIEVE_PLACES <= text.size; at += sizeof(__m256i)) {
        __m256i groups = _mm256_set1_epi8(-1);
#pragma GCC unroll 8
        for (size_t place = 0; place < SIEVE_PLACES; place++) {
            __m256i bytes = _mm256_loadu_si256((const void *)(text.data + at + place - 1));
            groups &= look_up(sieve->low[place], bytes) &
                      look_up(sieve->high[place], _mm256_srli_epi16(bytes, 4));
        }
        __m256i block = _mm256_loadu_si256((const void *)(text.data + at));
        groups |= equal(block, '"') | equal(block, '\'') | equal(block, '`') | equal(block, '/');
        if (braces)
            groups |= equal(block, '{') | equal(block, '}');
        unsigned hits = ~(unsigned)_mm256_movemask_epi8(equal(groups, 0));
        if (hits)
            return at + (size_t)__builtin_ctz(hits);
    }
    return next_by_bytes(sieve, text, at, braces);
}
#endif

size_t sieve_next(const struct sieve *sieve, struct bytes text, size_t at, bool braces)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && text.size) {
        if (at == 0 && stops_at(sieve, text, 0, braces))
            return 0;
        return next_by_blocks(sieve, text, at ? at : 1, braces);
    }
#endif
    return next_by_bytes(sieve, text, at, braces);
}
