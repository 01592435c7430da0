#include "inspect/receipt/redact.h"

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"

#include <ctype.h>

#define REMOVED "[removed]"

enum { RANDOM_LEAST = 24 };

static const char *const secret_names[] = {"pass", "secret", "token", "key", "auth", "credential"};

/* What the words so far say about the next one. */
enum expecting { EXPECT_ANYTHING, EXPECT_VARIABLE, EXPECT_SECRET };

static bool sounds_secret(struct bytes name)
{
    for (; name.size; name = bytes_from(name, 1))
        for (size_t i = 0; i < COUNT_OF(secret_names); i++)
            if (bytes_starts_nocase(name, secret_names[i]))
                return true;
    return false;
}

static size_t span_of(struct bytes text, bool (*belongs)(uint8_t))
{
    size_t size = 0;
    while (size < text.size && belongs(text.data[size]))
        size++;
    return size;
}

static bool in_name(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '-' || byte == '+';
}

static bool in_word(uint8_t byte)
{
    return !isspace(byte) && byte != '\'' && byte != '"' && byte != '\\';
}

static bool looks_random(struct bytes run)
{
    size_t digits = 0;
    size_t hyphens = 0;
    for (size_t i = 0; i < run.size; i++) {
        digits += isdigit(run.data[i]) != 0;
        hyphens += !isalnum(run.data[i]);
    }
    return digits && run.size - hyphens >= RANDOM_LEAST;
}

/* The size of "user:password" at the start of what follows "://", or 0. */
static size_t credentials_size(struct bytes rest)
{
    struct bytes authority = bytes_until(rest, '/');
    size_t host = bytes_after_last(authority, '@').size;
    return host < authority.size ? authority.size - host - 1 : 0;
}

static void add_word(struct buffer *out, struct bytes rest)
{
    while (rest.size) {
        if (bytes_consume(&rest, BYTES("://"))) {
            size_t hidden = credentials_size(rest);
            buffer_add_text(out, hidden ? "://" REMOVED : "://");
            rest = bytes_from(rest, hidden);
            continue;
        }
        size_t size = span_of(rest, in_name);
        struct bytes run = bytes_first(rest, size ? size : 1);
        rest = bytes_from(rest, run.size);
        buffer_add(out, looks_random(run) ? BYTES(REMOVED) : run);
        if (rest.size > 1 && rest.data[0] == '=' && sounds_secret(run)) {
            buffer_add_text(out, "=" REMOVED);
            return;
        }
    }
}

static enum expecting after(enum expecting expecting, struct bytes word)
{
    if (bytes_is(word, "--setenv"))
        return EXPECT_VARIABLE;
    bool names_value = expecting == EXPECT_VARIABLE || bytes_starts(word, BYTES("--"));
    return bytes_is_nocase(word, "bearer") ||
                   (names_value && span_of(word, in_name) == word.size && sounds_secret(word))
               ? EXPECT_SECRET
               : EXPECT_ANYTHING;
}

/* A shell's argument holds a whole command line, so each string is taken word by word. */
static json_t *redacted(struct bytes rest, enum expecting *expecting)
{
    if (*expecting == EXPECT_SECRET) {
        *expecting = EXPECT_ANYTHING;
        return json_string(REMOVED);
    }
    struct buffer out = {0};
    while (rest.size) {
        struct bytes word = bytes_first(rest, span_of(rest, in_word));
        if (!word.size)
            buffer_add_byte(&out, rest.data[0]);
        else if (*expecting == EXPECT_SECRET)
            buffer_add_text(&out, REMOVED);
        else
            add_word(&out, word);
        if (word.size)
            *expecting = after(*expecting, word);
        rest = bytes_from(rest, word.size ? word.size : 1);
    }
    json_t *string = doc_string(buffer_bytes(&out));
    buffer_free(&out);
    return string;
}

void redact_evidence(json_t *evidence)
{
    size_t i;
    const char *key;
    json_t *value;
    json_array_foreach (evidence, i, value)
        redact_evidence(value);
    json_object_foreach (evidence, key, value) {
        enum expecting expecting = EXPECT_ANYTHING;
        if (strcmp(key, "stdout") == 0 || strcmp(key, "stderr") == 0)
            json_object_set_new(evidence, key, redacted(doc_bytes(value), &expecting));
        else if (strcmp(key, "arguments") != 0)
            redact_evidence(value);
        else
            for (i = 0; i < json_array_size(value); i++)
                json_array_set_new(value, i,
                                   redacted(doc_bytes(json_array_get(value, i)), &expecting));
    }
}
