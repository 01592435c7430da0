/*
 * Finds the few places in JavaScript that are worth a look: quotes, slashes, and the starts of
 * chosen words. It misses none, but may also stop at any other byte.
 */
#pragma once

#include "formats/base/bytes.h"

/* The byte before a word and its first five. */
enum { SIEVE_PLACES = 6 };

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
/* The next such place from `at` on, or the size. With `braces`, it stops at them too. */
size_t sieve_next(const struct sieve *sieve, struct bytes text, size_t at, bool braces);
