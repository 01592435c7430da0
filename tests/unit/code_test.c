#include "formats/base/buffer.h"
#include "formats/base/memory.h"
#include "formats/code/lexer.h"
#include "formats/code/module_path.h"
#include "formats/code/signature.h"
#include "formats/code/vocabulary.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

START_TEST(sieve_agrees_with_its_plain_form)
{
    static const char *const pieces[] = {"require", "env", "rm", "execSync", "a", " ", ".",
                                         "{",       "}",   "'",  "/",        "`", "1", "\xc2\xa0"};
    unsigned seed = 1;
    struct buffer text = {0};
    while (text.size < 40 * SIEVE_WINDOW + 7)
        buffer_add_text(&text, pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]);
    struct sifting fast = {vocabulary_sieve(), buffer_bytes(&text)};
    struct sifting plain = fast;
    for (size_t at = 0; at < text.size; at += SIEVE_WINDOW) {
        sieve_fill(&fast, at);
        sieve_fill_plainly(&plain, at);
        ck_assert_mem_eq(fast.stops, plain.stops, sizeof fast.stops);
        ck_assert_mem_eq(fast.braces, plain.braces, sizeof fast.braces);
    }
    buffer_free(&text);
}

START_TEST(a_word_is_found_at_every_offset)
{
    for (size_t padding = 0; padding < 2 * SIEVE_WINDOW + 9; padding++) {
        struct arena arena = {0};
        const char *text = arena_printf(&arena, "%*seval(a)", (int)padding, "");
        struct script script;
        struct error error;
        ck_assert(
            script_read(&arena, bytes_str(text), &(struct string_listener){0}, &script, &error));
        ck_assert_uint_eq(script.sightings.count, 1);
        arena_free(&arena);
    }
}

START_TEST(tokens_keep_literals_whole)
{
    static const int kinds[] = {TOKEN_WORD,  '/', TOKEN_WORD,     TOKEN_ARROW,
                                TOKEN_REGEX, ',', TOKEN_TEMPLATE, TOKEN_STRING};
    struct lexer lexer = lexer_at(BYTES("a / b /* c */ => /[/]'/, `${{d: '`'}}` \"e\\\"\""), 0);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        ck_assert(lexer_take(&lexer, kinds[i]));
    ck_assert(lexer.token.kind == TOKEN_END && !lexer.syntax.unclosed);
}

START_TEST(clipping_splits_no_character)
{
    struct arena arena = {0};
    ck_assert(bytes_is(signature_clip(&arena, BYTES("aéé"), 4), "aé…"));
    ck_assert(bytes_is(signature_clip(&arena, BYTES("aéé"), 5), "aéé"));
    arena_free(&arena);
}

START_TEST(paths_stay_inside_the_package)
{
    struct arena arena = {0};
    struct bytes path;
    ck_assert(module_path_join(&arena, BYTES("a/b"), BYTES("./../c//d"), &path));
    ck_assert(bytes_is(path, "a/c/d"));
    ck_assert(!module_path_join(&arena, BYTES("a"), BYTES("../../a"), &path));
    ck_assert(!module_path_join(&arena, BYTES("a"), BYTES("/b"), &path));
    arena_free(&arena);
}

Suite *code_suite(void)
{
    return SUITE_OF("code", sieve_agrees_with_its_plain_form, a_word_is_found_at_every_offset,
                    tokens_keep_literals_whole, clipping_splits_no_character,
                    paths_stay_inside_the_package);
}
