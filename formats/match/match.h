/*
 * Finds many needles at once, ignoring the case of ASCII letters. It is made for text in which
 * matches are rare: most bytes cost half a table look-up, and building it allocates nothing.
 */
#pragma once

#include "formats/base/bytes.h"

enum { MATCH_SHORTEST = 5, MATCH_MOST = 400, MATCH_HASH_BITS = 16, MATCH_BUCKETS = 1024 };

/* Four letters of a needle. Each needle has two, one letter apart. */
struct match_anchor {
    const char *needle;
    uint32_t letters;
    uint16_t size;   /* of the needle */
    uint16_t offset; /* of the letters in it */
    uint16_t id;
    uint16_t next; /* in the same bucket; 0 ends the chain */
};

/* A zeroed matcher is empty. Once it is filled, any number of threads may search with it. */
struct matcher {
    bool filter[1 << MATCH_HASH_BITS];
    uint16_t buckets[MATCH_BUCKETS];
    struct match_anchor anchors[2 * MATCH_MOST + 1];
    uint16_t anchor_count;
};

/* `needle` is borrowed. False if it is shorter than MATCH_SHORTEST, or the matcher is full. */
bool matcher_add(struct matcher *matcher, const char *needle, uint16_t id);

/* `at` is the offset of the match in `text`. */
typedef void match_found(void *context, uint16_t id, struct bytes text, size_t at);

/* Calls `found` once for every occurrence of every needle; those of one needle come in order. */
void matcher_search(const struct matcher *matcher, struct bytes text, match_found *found,
                    void *context);
