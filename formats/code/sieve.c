#include "formats/code/sieve.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* A short word allows almost anything after it, so each short length has a group to itself. */
enum { SHORTEST = 2, SHORT_GROUPS = 3, LONG_GROUPS = 5, WORDS_IN_A_ROW = 10 };
/* A window is read with the byte before it and the rest of a word that starts in it. */
enum { READ_SIZE = 1 + SIEVE_WINDOW + SIEVE_PLACES };

static bool is_letter(unsigned byte)
{
    return (byte | 0x20) - 'a' < 26;
}

static void allow(struct sieve *sieve, size_t place, unsigned byte, unsigned group)
{
    sieve->low[place][byte & 15] |= (uint8_t)(1U << group);
    sieve->high[place][byte >> 4] |= (uint8_t)(1U << group);
}

void sieve_add(struct sieve *sieve, struct bytes word)
{
    unsigned group = word.size >= SHORTEST && word.size < SHORTEST + SHORT_GROUPS
                         ? (unsigned)word.size - SHORTEST
                         : SHORT_GROUPS + sieve->long_words++ / WORDS_IN_A_ROW % LONG_GROUPS;
    for (size_t place = 0; place < SIEVE_PLACES; place++) {
        /* "@" and "`" never follow a word that matters, and would let half the letters through. */
        for (unsigned byte = 0; place >= word.size && byte < 256; byte++)
            if (place > word.size || (!is_letter(byte) && (byte | 0x20) != '`'))
                allow(sieve, place, byte, group);
        if (place < word.size)
            allow(sieve, place, word.data[place], group);
    }
}

/* Moves to the window that holds `at`, and gives its first byte. `spare` pads it at either end. */
static const uint8_t *open_window(struct sifting *sifting, size_t at, uint8_t spare[READ_SIZE])
{
    size_t start = at - at % SIEVE_WINDOW;
    sifting->end = start + SIEVE_WINDOW;
    if (start && sifting->end + SIEVE_PLACES <= sifting->text.size)
        return sifting->text.data + start;
    struct bytes there = bytes_first(bytes_from(sifting->text, start), READ_SIZE - 1);
    memset(spare, ' ', READ_SIZE);
    spare[0] = start ? sifting->text.data[start - 1] : ' ';
    return memcpy(spare + 1, there.data, there.size);
}

static bool is_stop(const struct sieve *sieve, const uint8_t *byte)
{
    if (*byte == '"' || *byte == '\'' || *byte == '`' || *byte == '/' || *byte == '\\' ||
        (*byte == '-' && byte[1] == '-'))
        return true;
    unsigned groups = is_letter(byte[-1]) ? 0 : UINT8_MAX;
    for (size_t place = 0; place < SIEVE_PLACES && groups; place++)
        groups &= sieve->low[place][byte[place] & 15] & sieve->high[place][byte[place] >> 4];
    return groups;
}

void sieve_fill_plainly(struct sifting *sifting, size_t at)
{
    uint8_t spare[READ_SIZE];
    const uint8_t *byte = open_window(sifting, at, spare);
    for (size_t word = 0; word < SIEVE_WINDOW / SIEVE_BITS; word++) {
        uint64_t stops = 0;
        uint64_t braces = 0;
        for (size_t bit = 0; bit < SIEVE_BITS; bit++, byte++) {
            stops |= (uint64_t)is_stop(sifting->sieve, byte) << bit;
            braces |= (uint64_t)(*byte == '{' || *byte == '}') << bit;
        }
        sifting->stops[word] = stops;
        sifting->braces[word] = braces;
    }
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

/* Moves the letters to the bottom of the signed range, where one comparison finds them. */
AVX2 static inline __m256i letters(__m256i block)
{
    __m256i moved = _mm256_add_epi8(block | _mm256_set1_epi8(0x20), _mm256_set1_epi8(0x80 - 'a'));
    return _mm256_cmpgt_epi8(_mm256_set1_epi8(INT8_MIN + 26), moved);
}

AVX2 static void fill_by_blocks(struct sifting *sifting, size_t at)
{
    uint8_t spare[READ_SIZE];
    const uint8_t *byte = open_window(sifting, at, spare);
    const struct sieve *sieve = sifting->sieve;
    for (size_t i = 0; i < SIEVE_WINDOW / sizeof(__m256i); i++, byte += sizeof(__m256i)) {
        __m256i groups = ~letters(_mm256_loadu_si256((const void *)(byte - 1)));
#pragma GCC unroll 8
        for (size_t place = 0; place < SIEVE_PLACES; place++) {
            __m256i bytes = _mm256_loadu_si256((const void *)(byte + place));
            groups &= look_up(sieve->low[place], bytes) &
                      look_up(sieve->high[place], _mm256_srli_epi16(bytes, 4));
        }
        __m256i block = _mm256_loadu_si256((const void *)byte);
        groups |= equal(block, '"') | equal(block, '\'') | equal(block, '`') | equal(block, '/');
        __m256i next = _mm256_loadu_si256((const void *)(byte + 1));
        groups |= equal(block, '\\') | (equal(block, '-') & equal(next, '-'));
        int stops = ~_mm256_movemask_epi8(equal(groups, 0));
        int braces = _mm256_movemask_epi8(equal(block, '{') | equal(block, '}'));
        memcpy((uint8_t *)sifting->stops + i * sizeof stops, &stops, sizeof stops);
        memcpy((uint8_t *)sifting->braces + i * sizeof braces, &braces, sizeof braces);
    }
}
#endif

void sieve_fill(struct sifting *sifting, size_t at)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        fill_by_blocks(sifting, at);
        return;
    }
#endif
    sieve_fill_plainly(sifting, at);
}
