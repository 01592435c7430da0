#include "formats/sbom/pull.h"

#include "formats/base/doc.h"
#include "formats/base/limits.h"

#include <ctype.h>

uint8_t pull_peek(struct pull *pull)
{
    while (!pull->failed && pull->rest.size) {
        uint8_t byte = pull->rest.data[0];
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
            return byte;
        pull->rest = bytes_from(pull->rest, 1);
    }
    return 0;
}

static bool accept(struct pull *pull, uint8_t byte)
{
    if (pull_peek(pull) != byte)
        return false;
    pull->rest = bytes_from(pull->rest, 1);
    return true;
}

static bool expect(struct pull *pull, uint8_t byte)
{
    if (!accept(pull, byte))
        pull->failed = true;
    return !pull->failed;
}

static bool is_escaped(struct bytes text, size_t at)
{
    size_t start = at;
    while (start && text.data[start - 1] == '\\')
        start--;
    return (at - start) % 2;
}

/* What stands between the quotes. */
static struct bytes take_raw_string(struct pull *pull)
{
    if (!expect(pull, '"'))
        return BYTES("");
    struct bytes text = pull->rest;
    for (size_t at = 0; at < text.size; at++) {
        const uint8_t *quote = memchr(text.data + at, '"', text.size - at);
        if (!quote)
            break;
        at = (size_t)(quote - text.data);
        if (!is_escaped(text, at)) {
            pull->rest = bytes_from(text, at + 1);
            return bytes_first(text, at);
        }
    }
    pull->failed = true;
    return BYTES("");
}

static struct bytes take_string(struct pull *pull)
{
    struct bytes raw = take_raw_string(pull);
    if (!memchr(raw.data, '\\', raw.size))
        return raw;
    struct error ignored;
    json_t *string = doc_parse(bytes_of(raw.data - 1, raw.size + 2), JSON_DECODE_ANY, &ignored);
    if (!string)
        pull->failed = true;
    struct bytes text = arena_copy(pull->arena, doc_bytes(string));
    json_decref(string);
    return text;
}

static bool enter(struct pull *pull, uint8_t opener)
{
    if (!accept(pull, opener)) {
        pull_skip(pull);
        return false;
    }
    pull->opened = true;
    pull->failed = ++pull->depth > limit_of(LIMIT_DEPTH);
    return !pull->failed;
}

static bool advance(struct pull *pull, uint8_t closer)
{
    bool first = pull->opened;
    pull->opened = false;
    if (accept(pull, closer)) {
        pull->depth--;
        return false;
    }
    return first ? !pull->failed : expect(pull, ',');
}

bool pull_object(struct pull *pull)
{
    return enter(pull, '{');
}

bool pull_array(struct pull *pull)
{
    return enter(pull, '[');
}

bool pull_key(struct pull *pull, struct bytes *key)
{
    if (!advance(pull, '}'))
        return false;
    *key = take_string(pull);
    return expect(pull, ':');
}

bool pull_item(struct pull *pull)
{
    return advance(pull, ']');
}

/* A number, true, false or null, whose spelling matters to no reader here. */
static void skip_scalar(struct pull *pull)
{
    size_t size = 0;
    for (; size < pull->rest.size; size++) {
        uint8_t byte = pull->rest.data[size];
        if (!isalnum(byte) && byte != '-' && byte != '+' && byte != '.')
            break;
    }
    if (!size)
        pull->failed = true;
    if (!pull->failed)
        pull->rest = bytes_from(pull->rest, size);
}

void pull_skip(struct pull *pull)
{
    uint8_t first = pull_peek(pull);
    if (first == '"') {
        take_raw_string(pull);
    } else if (first == '[') {
        for (pull_array(pull); pull_item(pull);)
            pull_skip(pull);
    } else if (first == '{') {
        for (pull_object(pull); advance(pull, '}'); pull_skip(pull)) {
            take_raw_string(pull);
            expect(pull, ':');
        }
    } else {
        skip_scalar(pull);
    }
}

struct bytes pull_string(struct pull *pull)
{
    if (pull_peek(pull) == '"')
        return take_string(pull);
    pull_skip(pull);
    return BYTES("");
}

void pull_field(struct pull *pull, struct bytes key, const struct pull_field *fields)
{
    for (; fields->key && key.size; fields++) {
        if (key.data[0] == (uint8_t)fields->key[0] && bytes_is(key, fields->key)) {
            *fields->value = pull_string(pull);
            return;
        }
    }
    pull_skip(pull);
}

void pull_fields(struct pull *pull, const struct pull_field *fields)
{
    struct bytes key;
    if (pull_object(pull))
        while (pull_key(pull, &key))
            pull_field(pull, key, fields);
}

bool pull_finish(struct pull *pull, struct bytes text, struct error *error)
{
    if (!limit_allows(LIMIT_DEPTH, pull->depth, error))
        return false;
    pull_peek(pull);
    return (!pull->failed && !pull->rest.size) ||
           error_set(error, "not JSON at byte %zu", text.size - pull->rest.size);
}
