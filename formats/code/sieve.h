/*
 * Finds the few places in JavaScript that are worth a look: quotes, slashes, backslashes, "--" and
 * the starts of chosen words. It misses none, but may also stop at any other byte.
 */
#pragma once

#include "formats/base/bytes.h"

enum {
    SIEVE_PLACES = 6, /* how much of a word is compared */
    SIEVE_BITS = 64,
    SIEVE_WINDOW = 8 * SIEVE_BITS,
};

/*
 * Words are sorted into eight groups. For each place and each half of a byte, a table has a bit for
 * the groups that allow it there; a word may start where one bit survives all the tables.
 */
struct sieve {
    uint8_t low[SIEVE_PLACES][16];
    uint8_t high[SIEVE_PLACES][16];
    unsigned long_words;
};

/* A zeroed sieve has no words. Words that begin alike should be added one after another. */
void sieve_add(struct sieve *sieve, struct bytes word);

/* A bit for each byte of a stretch of the text. Starts as {sieve, text}. */
struct sifting {
    const struct sieve *sieve;
    struct bytes text;
    size_t end; /* of the stretch, a multiple of SIEVE_WINDOW */
    uint64_t stops[SIEVE_WINDOW / SIEVE_BITS];
    uint64_t braces[SIEVE_WINDOW / SIEVE_BITS];
};

/* Sifts the stretch that holds `at`. The second uses no vector instructions. */
void sieve_fill(struct sifting *sifting, size_t at);
void sieve_fill_plainly(struct sifting *sifting, size_t at);

/* The next stop from `at` on, or the size. With `braces`, they are stops too. `at` only grows. */
static inline size_t sieve_next(struct sifting *sifting, size_t at, bool braces)
{
    for (; at < sifting->text.size; at += SIEVE_BITS - at % SIEVE_BITS) {
        if (at >= sifting->end)
            sieve_fill(sifting, at);
        size_t word = at % SIEVE_WINDOW / SIEVE_BITS;
        uint64_t bits =
            (sifting->stops[word] | (braces ? sifting->braces[word] : 0)) >> at % SIEVE_BITS;
        if (bits)
            return at + (size_t)__builtin_ctzll(bits);
    }
    return sifting->text.size;
}
