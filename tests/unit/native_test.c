#include "formats/base/memory.h"
#include "formats/codesign/der.h"
#include "formats/native/classify.h"
#include "formats/native/names.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { SAMPLE_SIZE = 20000, ROUNDS = 40 };

struct heard {
    struct arena arena;
    native_names texts;
    struct bytes data;
};

/* Runs of text between other bytes, of lengths on both sides of every threshold. */
static void fill_sample(uint8_t *sample, unsigned seed)
{
    static const uint8_t others[] = {0, 0, 0x1f, 0x7f, 0x80, 0xff};
    int odds = 2 + (int)(seed % 5) * (int)(seed % 11);
    for (size_t i = 0; i < SAMPLE_SIZE; i++)
        sample[i] = rand_r(&seed) % odds ? (uint8_t) " ab~"[rand_r(&seed) % 4]
                                         : others[(size_t)rand_r(&seed) % sizeof others];
}

START_TEST(vectors_agree_with_the_portable_classifier)
{
    enum { COUNT = SAMPLE_SIZE / CLASSIFY_BLOCK + 1 };
    struct pairs pairs = {.first = {1, 'a', [15] = 0xff}, .second = {0, 'b', [15] = 0x80}};
    static uint8_t sample[SAMPLE_SIZE];
    static struct classes fast[COUNT];
    static struct classes plain[COUNT];
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        fill_sample(sample, seed);
        struct bytes data = bytes_of(sample + seed, SAMPLE_SIZE - 2 * seed);
        classify(data, &pairs, fast, COUNT);
        classify_portably(data, &pairs, plain, COUNT);
        ck_assert(memcmp(fast, plain, sizeof fast) == 0);
    }
}

static void hear(void *context, struct bytes text, uint64_t offset)
{
    struct heard *heard = context;
    if (text.data == heard->data.data + offset)
        *LIST_PUSH(&heard->arena, &heard->texts) = text;
}

START_TEST(the_sweep_hears_what_a_plain_loop_does)
{
    static uint8_t sample[SAMPLE_SIZE];
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        fill_sample(sample, seed);
        struct heard heard = {.data = bytes_of(sample, 16384 - ROUNDS / 2 + seed)};
        native_read(&heard.arena, heard.data, KIND_ELF, &(struct native_listener){hear, &heard});
        size_t count = 0;
        bool same = true;
        for (size_t start = 0, end = 0; start < heard.data.size; start = ++end) {
            while (end < heard.data.size && sample[end] >= ' ' && sample[end] <= '~')
                end++;
            if (end - start < 5)
                continue;
            same &= count < heard.texts.count && heard.texts.items[count].data == sample + start &&
                    heard.texts.items[count].size == end - start;
            count++;
        }
        ck_assert(same && count > 0 && count == heard.texts.count);
        arena_free(&heard.arena);
    }
}

static int compare_names(const void *a, const void *b)
{
    return bytes_compare(*(const struct bytes *)a, *(const struct bytes *)b);
}

/* Overlapping views of a sample with long stretches of zeros share prefixes, and repeat. */
START_TEST(names_sort_as_comparisons_would)
{
    static uint8_t sample[SAMPLE_SIZE];
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned seed = round;
        fill_sample(sample, seed);
        for (size_t at = 0; at < SAMPLE_SIZE; at += 100)
            memset(sample + at, 0, 60);
        struct arena arena = {0};
        native_names names = {0};
        native_names expected = {0};
        for (unsigned i = 0; i < round * round * 2; i++) {
            size_t at = (size_t)rand_r(&seed) % (SAMPLE_SIZE - 100);
            struct bytes name = bytes_of(sample + at, 1 + (size_t)rand_r(&seed) % 90);
            *LIST_PUSH(&arena, &names) = name;
            *LIST_PUSH(&arena, &expected) = name;
        }
        names_sort(&names);
        LIST_SORT(&expected, compare_names);
        size_t count = 0;
        bool same = true;
        for (size_t i = 0; i < expected.count; i++) {
            struct bytes name = expected.items[i];
            if (!i || !bytes_equal(name, expected.items[i - 1]))
                same &= count < names.count && bytes_equal(name, names.items[count++]);
            same &= names_have(&names, name);
        }
        ck_assert(same && count == names.count && !names_have(&names, BYTES("absent")));
        arena_free(&arena);
    }
}

START_TEST(versions_compare_by_number)
{
    ck_assert_int_lt(native_compare_versions(BYTES("2.4"), BYTES("2.34")), 0);
    ck_assert_int_gt(native_compare_versions(BYTES("2.2.5"), BYTES("2.2")), 0);
    ck_assert_int_eq(native_compare_versions(BYTES("PRIVATE"), BYTES("")), 0);
}

START_TEST(open_lengths_end_at_their_own_zeros)
{
    struct bytes rest = BYTES("\x30\x80\x30\x80\x04\x02\0\0\0\0\0\0\x05\0");
    ck_assert_uint_eq(der_next(&rest).content.size, 8);
    ck_assert_uint_eq(rest.size, 2);
    const struct bytes broken[] = {BYTES("\x30\x80\x05\0"), BYTES("\x04\x80\0\0"),
                                   BYTES("\x04\x84\xff\xff\xff\xff"), BYTES("\x04")};
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        rest = broken[i];
        ck_assert(!der_next(&rest).tag && rest.size == broken[i].size);
    }
}

Suite *native_suite(void)
{
    return SUITE_OF("native", vectors_agree_with_the_portable_classifier,
                    the_sweep_hears_what_a_plain_loop_does, names_sort_as_comparisons_would,
                    versions_compare_by_number, open_lengths_end_at_their_own_zeros);
}
