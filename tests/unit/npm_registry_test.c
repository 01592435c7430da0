#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/npm/npmrc.h"
#include "formats/npm/packument.h"
#include "formats/npm/url.h"
#include "tests/unit/unit.h"

START_TEST(specs_are_classified)
{
    static const struct {
        const char *text;
        enum spec_kind kind;
        const char *name;
    } cases[] = {
        {"a", SPEC_RANGE, "a"},
        {"@s/a@v1.2.3", SPEC_VERSION, "@s/a"},
        {"JSONStream@next", SPEC_TAG, "JSONStream"},
        {"a@npm:@s/b@^1", SPEC_RANGE, "@s/b"},
        {"a@npm:b@npm:c", SPEC_INVALID, "b"},
        {"a@owner/repo#semver:^1", SPEC_GIT, "a"},
        {"a@git@example.test:repo", SPEC_GIT, "a"},
        {"a@https://github.com/owner/repo#main", SPEC_GIT, "a"},
        {"a@https://example.test/a.tgz", SPEC_URL, "a"},
        {"a@../b", SPEC_FILE, "a"},
        {"a@b.tgz", SPEC_FILE, "a"},
        {"a@workspace:*", SPEC_INVALID, "a"},
        {"@s/..", SPEC_INVALID, "@s/.."},
        {"a?b", SPEC_INVALID, "a?b"},
        {"@s", SPEC_INVALID, "@s"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct spec spec = spec_parse(&arena, bytes_str(cases[i].text));
        ck_assert_msg(spec.kind == cases[i].kind, "%s is %d", cases[i].text, spec.kind);
        ck_assert_str_eq(spec.name, cases[i].name);
    }
    arena_free(&arena);
}

START_TEST(urls_are_rebuilt_or_refused)
{
    static const char *const cases[][2] = {
        {"HTTPS://u:p@Example.TEST:443/a b?q#f", "https://example.test/a%20b?q"},
        {"http://a.test@b.test:080", "http://b.test/"},
        {"http://a.test#@b.test/", "http://a.test/"},
        {"http://[::1]:81?x", "http://[::1]:81/?x"},
        {"http://a.test/\r\nX: y", "http://a.test/%0D%0AX:%20y"},
        {"http://a.test\\@b.test/"},
        {"http://a%2etest/"},
        {"http://a.test:65536/"},
        {"http:///a"},
        {"file:///a"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url;
        bool valid = url_parse(&arena, bytes_str(cases[i][0]), &url);
        ck_assert_pstr_eq(valid ? url_text(&arena, &url) : NULL, cases[i][1]);
    }
    arena_free(&arena);
}

START_TEST(redaction_never_shows_another_host)
{
    static const char *const cases[][2] = {
        {"git+https://u:p@a.test/r?k=v", "git+https://a.test/r"},
        {"git+https://a.test/r#@b.test/r", "git+https://a.test/r#@b.test/r"},
        {"git+ssh://git@a.test:owner/r#main", "git+ssh://a.test:owner/r#main"},
        {"https://u:p/q@a.test/", "https://..."},
        {"^1.0.0", "^1.0.0"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(url_redact(&arena, bytes_str(cases[i][0])), cases[i][1]);
    arena_free(&arena);
}

START_TEST(a_packument_is_skimmed_as_javascript_reads_it)
{
    struct bytes text = BYTES("{\"readme\": \"}\\\"\\\\\", \"versions\": {\"9.0.0\": {}},\n"
                              " \"\\u0076ersions\": {\"1.0.0\": {\"a\": \"first\"},"
                              " \"1.0.\\u0030\": {\"a\": \"last\", \"b\": [{}]}, \"junk\": 1},"
                              " \"time\": {\"1.0.0\": \"then\"} }\n");
    struct arena arena = {0};
    struct packument packument;
    struct error error;
    ck_assert(packument_read(&arena, text, &packument, &error));
    ck_assert_uint_eq(packument.releases.count, 1);
    const struct packument_release *release = packument.releases.items;
    ck_assert(doc_text_is(doc_adopt(&arena, packument_manifest(release, &error)), "a", "last"));
    ck_assert_str_eq(packument_time(&arena, &packument, release), "then");
    for (size_t size = 0; size < text.size - 1; size++)
        ck_assert(!packument_read(&arena, bytes_first(text, size), &packument, &error));
    arena_free(&arena);
}

START_TEST(npmrc_escapes_and_lists)
{
    char variable[] = "A=x";
    struct arena arena = {0};
    struct npmrc npmrc = {&arena, (char *[]){variable, NULL}};
    npmrc_add_file(&npmrc, "first", BYTES("a=\\${A}${A}\\;b#c\nb[]=1\nb[]=2\nc=null\nflag"));
    npmrc_add_file(&npmrc, "second", BYTES("b[]=3\nc=4"));
    ck_assert_str_eq(npmrc_get(&npmrc, "a")->value, "${A}x;b");
    ck_assert_str_eq(npmrc_get(&npmrc, "b")->value, "1\n2");
    ck_assert_ptr_null(npmrc_get(&npmrc, "c"));
    ck_assert_str_eq(npmrc_get(&npmrc, "flag")->place, "first:5");
    arena_free(&arena);
}

Suite *npm_registry_suite(void)
{
    return SUITE_OF("npm_registry", specs_are_classified, urls_are_rebuilt_or_refused,
                    redaction_never_shows_another_host,
                    a_packument_is_skimmed_as_javascript_reads_it, npmrc_escapes_and_lists);
}
