#include "formats/base/memory.h"
#include "formats/match/match.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <strings.h>

enum { LONGEST_TEXT = 48 };

static const char *const needles[] = {"abbab", "aaaaa", "ab-baa", "BABABAB", "aab-abba-b"};

struct tally {
    unsigned at[COUNT_OF(needles)][LONGEST_TEXT];
    size_t next[COUNT_OF(needles)];
};

static void count(void *context, uint16_t id, struct bytes text, size_t at)
{
    struct tally *tally = context;
    ck_assert(at < text.size && at >= tally->next[id]);
    tally->next[id] = at + 1;
    tally->at[id][at]++;
}

START_TEST(agrees_with_trying_every_offset)
{
    static struct matcher matcher;
    for (size_t id = 0; id < COUNT_OF(needles); id++)
        ck_assert(matcher_add(&matcher, needles[id], (uint16_t)id));

    unsigned seed = 1;
    size_t matches = 0;
    size_t faults = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + (size_t)rand_r(&seed) % LONGEST_TEXT;
        char *text = memory_alloc(size); /* exact, so that ASan sees a read past the end */
        for (size_t i = 0; i < size; i++)
            text[i] = "aabbAB-\r"[rand_r(&seed) % 8];
        struct tally tally = {0};
        matcher_search(&matcher, bytes_of(text, size), count, &tally);
        for (size_t id = 0; id < COUNT_OF(needles); id++) {
            size_t length = strlen(needles[id]);
            for (size_t at = 0; at < size; at++) {
                bool there = length <= size - at && !strncasecmp(text + at, needles[id], length);
                faults += tally.at[id][at] != there;
                matches += there;
            }
        }
        free(text);
    }
    ck_assert_uint_eq(faults, 0);
    ck_assert_uint_gt(matches, 1000);
}

START_TEST(refuses_what_it_could_not_find)
{
    static struct matcher matcher;
    ck_assert(!matcher_add(&matcher, "four", 0));
    for (int i = 0; i < MATCH_MOST; i++)
        ck_assert(matcher_add(&matcher, "needle", 0));
    ck_assert(!matcher_add(&matcher, "needle", 0));
}

Suite *match_suite(void)
{
    return SUITE_OF("match", agrees_with_trying_every_offset, refuses_what_it_could_not_find);
}
