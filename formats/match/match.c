/*
 * Any five letters of a needle cover four that start at an even offset of the text. So it is enough
 * to hash the text at even offsets, if both of the needle's runs of four are in the filter.
 */
#include "formats/match/match.h"

#include <strings.h>

enum { GRAM = 4, STRIDE = 2, BLOCK = 8 };

static inline uint32_t letters_at(const void *text, size_t at)
{
    uint32_t letters;
    memcpy(&letters, (const uint8_t *)text + at, sizeof letters);
    return letters | 0x20202020U;
}

static inline uint32_t hash_of(uint32_t letters)
{
    return letters * 0x9e3779b1U >> (32 - MATCH_HASH_BITS);
}

/* Higher for letters that are rarer in prose and identifiers. */
static size_t rarity(char letter)
{
    static const char common[] = " etaoinsrcldpumfhgbv.ywk";
    const char *found = strchr(common, letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
    return found ? (size_t)(found - common) : sizeof common;
}

static size_t rarest_window(const char *needle, size_t size)
{
    size_t best = 0;
    size_t best_score = 0;
    size_t score = 0;
    for (size_t end = 1; end <= size; end++) {
        score += rarity(needle[end - 1]);
        if (end > MATCH_SHORTEST)
            score -= rarity(needle[end - MATCH_SHORTEST - 1]);
        if (end >= MATCH_SHORTEST && score > best_score) {
            best = end - MATCH_SHORTEST;
            best_score = score;
        }
    }
    return best;
}

bool matcher_add(struct matcher *matcher, const char *needle, uint16_t id)
{
    size_t size = strlen(needle);
    if (size < MATCH_SHORTEST || size > UINT16_MAX || matcher->anchor_count == 2 * MATCH_MOST)
        return false;
    size_t window = rarest_window(needle, size);
    for (size_t offset = window; offset < window + STRIDE; offset++) {
        uint32_t letters = letters_at(needle, offset);
        uint16_t *bucket = &matcher->buckets[hash_of(letters) % MATCH_BUCKETS];
        matcher->filter[hash_of(letters)] = true;
        matcher->anchors[++matcher->anchor_count] =
            (struct match_anchor){needle, letters, (uint16_t)size, (uint16_t)offset, id, *bucket};
        /* The later anchor heads the chain, so that the earlier occurrence is found first. */
        *bucket = matcher->anchor_count;
    }
    return true;
}

/* Tries each even offset in the block that starts at `from`. */
static __attribute__((noinline)) void confirm(const struct matcher *matcher, struct bytes text,
                                              size_t from, match_found *found, void *context)
{
    for (size_t at = from; at < from + BLOCK && at + GRAM <= text.size; at += STRIDE) {
        uint32_t letters = letters_at(text.data, at);
        uint16_t index = matcher->buckets[hash_of(letters) % MATCH_BUCKETS];
        for (; index; index = matcher->anchors[index].next) {
            const struct match_anchor *anchor = &matcher->anchors[index];
            struct bytes candidate;
            if (anchor->letters == letters && anchor->offset <= at &&
                bytes_slice(text, at - anchor->offset, anchor->size, &candidate) &&
                strncasecmp((const char *)candidate.data, anchor->needle, anchor->size) == 0)
                found(context, anchor->id, text, at - anchor->offset);
        }
    }
}

static inline unsigned probe(const struct matcher *matcher, struct bytes text, size_t at)
{
    return matcher->filter[hash_of(letters_at(text.data, at))];
}

static inline size_t at_most(size_t offset, size_t last)
{
    return offset < last ? offset : last;
}

void matcher_search(const struct matcher *matcher, struct bytes text, match_found *found,
                    void *context)
{
    if (text.size < MATCH_SHORTEST)
        return;
    size_t last = text.size - GRAM;
    size_t at = 0;
    for (; at + BLOCK <= last; at += BLOCK) {
        if (probe(matcher, text, at) | probe(matcher, text, at + 2) | probe(matcher, text, at + 4) |
            probe(matcher, text, at + 6))
            confirm(matcher, text, at, found, context);
    }
    /* Most texts are short. Probing the end again costs less than a branch on their length. */
    if (probe(matcher, text, at) | probe(matcher, text, at_most(at + 2, last)) |
        probe(matcher, text, at_most(at + 4, last)) | probe(matcher, text, at_most(at + 6, last)))
        confirm(matcher, text, at, found, context);
}
