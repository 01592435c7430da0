/* A worker may send any bytes as a sealed value. */
#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "reports/json.h"
#include "tests/unit/unit.h"

static const char sample_text[] =
    "{\"name\":\"a\ufffd\",\"size\":4294967296,\"list\":[true,null,{},-1],\"last\":\"z\"}";

static json_t *sample(void)
{
    struct buffer out = {0};
    pack_begin(&out, JSON_OBJECT);
    PACK_TEXT_AT(&out, "name", BYTES("a\xff"));
    PACK_AT(&out, "size", JSON_INTEGER, 1ULL << 32);
    PACK_AT(&out, "list", JSON_ARRAY, 0);
    pack_head(&out, JSON_TRUE, 0);
    pack_head(&out, JSON_NULL, 0);
    pack_open(&out, JSON_OBJECT);
    pack_close(&out);
    pack_head(&out, JSON_INTEGER, UINT64_MAX);
    pack_close(&out);
    PACK_TEXT_AT(&out, "last", BYTES("z"));
    json_t *sealed = pack_end(&out);
    buffer_free(&out);
    return sealed;
}

/* What jansson's parser makes of the text that is written for `value`. */
static json_t *written(struct arena *arena, const json_t *value)
{
    struct buffer text = {0};
    json_render(&text, value, LAYOUT_INDENTED);
    json_t *parsed =
        json_loadb(buffer_string(&text), text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    buffer_free(&text);
    return doc_adopt(arena, parsed);
}

START_TEST(a_sealed_value_reads_as_the_ordinary_one)
{
    struct arena arena = {0};
    json_t *expected = doc_adopt(&arena, json_loads(sample_text, 0, NULL));
    json_t *sealed = doc_adopt(&arena, sample());
    ck_assert(json_equal(written(&arena, sealed), expected));
    ck_assert(bytes_is(packed_field(sealed, "last").text, "z"));
    ck_assert(bytes_is(packed_field(expected, "last").text, "z"));
    ck_assert_uint_eq(packed_field(sealed, "z").type, PACKED_END);

    json_t *outer =
        doc_adopt(&arena, json_pack("{s[o]}", "a", packed_with_first(sealed, BYTES("b"))));
    packed_unseal_all(outer);
    doc_set_text(expected, "name", "b");
    ck_assert(json_equal(json_array_get(doc_at(outer, "a"), 0), expected));
    arena_free(&arena);
}
END_TEST

START_TEST(a_value_cut_short_is_null_and_is_written_as_json)
{
    struct arena arena = {0};
    struct bytes whole = doc_bytes(doc_adopt(&arena, sample()));
    for (size_t size = 1; size < whole.size; size++) {
        json_t *cut = doc_adopt(&arena, json_stringn_nocheck((const char *)whole.data, size));
        ck_assert(json_is_null(packed_unseal(cut)));
        ck_assert_ptr_nonnull(written(&arena, cut));
    }
    arena_free(&arena);
}
END_TEST

START_TEST(damage_is_read_within_bounds)
{
    struct arena arena = {0};
    struct bytes whole = doc_bytes(doc_adopt(&arena, sample()));
    size_t refused = 0;
    for (size_t i = UINT8_MAX + 1; i < whole.size * (UINT8_MAX + 1); i++) {
        char *copy = arena_string(&arena, whole);
        copy[i >> 8] = (char)i;
        json_t *damaged = doc_adopt(&arena, json_stringn_nocheck(copy, whole.size));
        refused += json_is_null(doc_adopt(&arena, packed_unseal(damaged)));
        packed_field(damaged, "last");
        written(&arena, damaged);
    }
    ck_assert_uint_gt(refused, 0);
    arena_free(&arena);
}
END_TEST

START_TEST(depth_is_bounded)
{
    struct buffer out = {0};
    pack_begin(&out, JSON_ARRAY);
    for (int i = 0; i < 1000000; i++)
        pack_open(&out, JSON_ARRAY);
    json_t *deep = pack_end(&out);
    ck_assert(json_is_null(packed_unseal(deep)));
    out.size = 0;
    json_render(&out, deep, LAYOUT_COMPACT);
    ck_assert_uint_lt(out.size, 10000);
    json_decref(deep);
    buffer_free(&out);
}
END_TEST

Suite *packed_suite(void)
{
    return SUITE_OF("packed", a_sealed_value_reads_as_the_ordinary_one,
                    a_value_cut_short_is_null_and_is_written_as_json, damage_is_read_within_bounds,
                    depth_is_bounded);
}
