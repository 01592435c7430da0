#include "formats/patch/lines.h"
#include "formats/patch/unified.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static void expect_patch(struct unified_file before, struct unified_file after, const char *patch)
{
    struct buffer out = {0};
    unified_write(&out, &before, &after);
    ck_assert_str_eq(buffer_string(&out), patch);
    buffer_free(&out);
}

START_TEST(distant_changes_are_separate_hunks)
{
    expect_patch((struct unified_file){"f", false, BYTES("a\n1\n2\n3\n4\n5\n6\n7\nz")},
                 (struct unified_file){"f", false, BYTES("b\n1\n2\n3\n4\n5\n6\n7\nz\n")},
                 "diff --git a/f b/f\n--- a/f\n+++ b/f\n"
                 "@@ -1,4 +1,4 @@\n-a\n+b\n 1\n 2\n 3\n"
                 "@@ -6,4 +6,4 @@\n 5\n 6\n 7\n-z\n\\ No newline at end of file\n+z\n");
}

START_TEST(a_name_cannot_start_a_line)
{
    expect_patch((struct unified_file){0}, (struct unified_file){"x\n+y", true, BYTES("1\n")},
                 "diff --git \"a/x\\012+y\" \"b/x\\012+y\"\nnew file mode 100755\n"
                 "--- /dev/null\n+++ \"b/x\\012+y\"\n@@ -0,0 +1 @@\n+1\n");
}

START_TEST(the_same_file_gives_nothing)
{
    struct unified_file file = {"f", false, BYTES("a\n")};
    expect_patch(file, file, "");
}

static struct lines random_lines(struct arena *arena, unsigned *seed, size_t count, int variety)
{
    char *text = arena_alloc(arena, count, 2);
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = (char)('0' + rand_r(seed) % variety);
        text[2 * i + 1] = '\n';
    }
    return lines_split(arena, bytes_of(text, 2 * count));
}

static const char *kept_text(struct arena *arena, const struct lines *lines)
{
    char *text = arena_alloc(arena, lines->count + 1, 1);
    for (uint32_t i = 0, size = 0; i < lines->count; i++)
        if (lines->kept[i])
            text[size++] = (char)lines_at(lines, i).data[0];
    return text;
}

START_TEST(kept_lines_pair_up)
{
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct arena arena = {0};
        int longest = round % 100 ? 30 : 3000;
        int variety = 1 + round / 3 % 40;
        struct lines a = random_lines(&arena, &seed, (size_t)(rand_r(&seed) % longest), variety);
        struct lines b = random_lines(&arena, &seed, (size_t)(rand_r(&seed) % longest), variety);
        lines_compare(&arena, &a, &b);
        ck_assert(strcmp(kept_text(&arena, &a), kept_text(&arena, &b)) == 0);
        arena_free(&arena);
    }
}

/* The longest common subsequence of two random binary sequences is about 0.81 of their length. */
START_TEST(stays_close_to_minimal_without_unique_lines)
{
    unsigned seed = 1;
    struct arena arena = {0};
    struct lines a = random_lines(&arena, &seed, 50000, 2);
    struct lines b = random_lines(&arena, &seed, 50000, 2);
    lines_compare(&arena, &a, &b);
    ck_assert_uint_gt(strlen(kept_text(&arena, &a)), 40000);
    arena_free(&arena);
}

Suite *patch_suite(void)
{
    return SUITE_OF("patch", distant_changes_are_separate_hunks, a_name_cannot_start_a_line,
                    the_same_file_gives_nothing, kept_lines_pair_up,
                    stays_close_to_minimal_without_unique_lines);
}
