#include "formats/base/cursor.h"
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/map.h"
#include "formats/base/sri.h"
#include "formats/base/text.h"
#include "tests/unit/unit.h"

START_TEST(cursor_failure_sticks)
{
    struct cursor cursor = cursor_at(BYTES("\x01\x02\x03"), 0, true);
    ck_assert_uint_eq(cursor_u16(&cursor), 0x0102);
    ck_assert(!cursor.failed);
    ck_assert_uint_eq(cursor_u16(&cursor), 0);
    cursor_skip(&cursor, 0);
    ck_assert(cursor.failed);
}

START_TEST(slice_does_not_overflow)
{
    struct bytes part;
    ck_assert(!bytes_slice(BYTES("abc"), 2, UINT64_MAX, &part));
    ck_assert(bytes_slice(BYTES("abc"), 1, 2, &part) && bytes_is(part, "bc"));
}

START_TEST(map_keeps_every_key)
{
    struct arena arena = {0};
    struct map map = {0};
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 1000; i++)
            ck_assert(map_add(&arena, &map, bytes_str(arena_printf(&arena, "key %d", i))) ==
                      !round);
    ck_assert_ptr_null(map_get(&map, BYTES("key 1000")));
    arena_free(&arena);
}

START_TEST(inert_text_shows_what_it_hides)
{
    struct buffer out = {0};
    text_inert(&out, BYTES("\x1b[2J\xd8\x9c\xff\xc3\xa9\n"), false);
    ck_assert_str_eq(buffer_string(&out), "\\x1b[2J\\u{061c}\\xff\xc3\xa9\\n");
    buffer_free(&out);
}

START_TEST(json_is_decoded_as_npm_does)
{
    struct error error;
    json_t *value = doc_parse(
        BYTES("\xef\xbb\xbf{\"a\":\"\\ud800\xf0\x9f!\\ud83d\\ude00\\\\ud800\",\"b\":\"x\\u0000\"}"),
        0, &error);
    ck_assert_str_eq(doc_text(value, "a"), "\xef\xbf\xbd\xef\xbf\xbd!\xf0\x9f\x98\x80\\ud800");
    ck_assert(!doc_text_is(value, "b", "x"));
    json_decref(value);
}

START_TEST(only_the_strongest_integrity_counts)
{
    struct digest weak = digest_of(DIGEST_SHA1, BYTES("abc"));
    struct digest strong = digest_of(DIGEST_SHA256, BYTES("abc"));
    struct bytes sri = BYTES("sha1-qZk+NkcGgWq6PiVxeFDCbJzQ2J0=\n"
                             "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=?x sha999-AAAA");
    ck_assert(sri_matches(sri, &strong));
    ck_assert(!sri_matches(sri, &weak));
    ck_assert(sri_matches(bytes_until(sri, '\n'), &weak));
}

START_TEST(a_limit_names_its_option)
{
    struct error error;
    ck_assert(limit_assign("members=2K", &error));
    ck_assert(limit_allows(LIMIT_MEMBERS, 2048, &error));
    ck_assert(!limit_allows(LIMIT_MEMBERS, 2049, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "--limit members="));
    ck_assert(!limit_assign("members=many", &error));
}

Suite *base_suite(void)
{
    return SUITE_OF("base", cursor_failure_sticks, slice_does_not_overflow, map_keeps_every_key,
                    inert_text_shows_what_it_hides, json_is_decoded_as_npm_does,
                    only_the_strongest_integrity_counts, a_limit_names_its_option);
}
