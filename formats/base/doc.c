#include "formats/base/doc.h"

#include "formats/base/memory.h"
#include "formats/base/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { ESCAPE_SIZE = 6 };

/* The top six bits of a \uXXXX escape at the start of `text`, or 0. */
static uint64_t escape_class(struct bytes text)
{
    struct bytes digits;
    uint64_t unit;
    if (!bytes_starts(text, BYTES("\\u")) || !bytes_slice(text, 2, 4, &digits) ||
        !bytes_to_number(digits, 16, &unit))
        return 0;
    return unit & 0xfc00;
}

static void replace_lone_surrogates(struct buffer *json)
{
    for (size_t at = 0; at < json->size; at++) {
        if (json->data[at] != '\\')
            continue;
        struct bytes rest = bytes_from(buffer_bytes(json), at);
        uint64_t class = escape_class(rest);
        if (class == 0xd800 && escape_class(bytes_from(rest, ESCAPE_SIZE)) == 0xdc00)
            at += ESCAPE_SIZE;
        else if (class == 0xd800 || class == 0xdc00)
            memcpy(json->data + at, BYTES("\\ufffd").data, ESCAPE_SIZE);
        at++;
    }
}

json_t *doc_parse(struct bytes text, size_t flags, struct error *error)
{
    struct buffer clean = {0};
    text_repair(&clean, text_without_bom(text));
    replace_lone_surrogates(&clean);

    json_error_t cause;
    json_t *value = json_loadb(buffer_string(&clean), clean.size, flags | JSON_ALLOW_NUL, &cause);
    if (!value)
        error_set(error, "line %d, column %d: %s", cause.line, cause.column, cause.text);
    buffer_free(&clean);
    return value;
}

const char *doc_dump(struct arena *arena, const json_t *value, size_t flags)
{
    size_t size = json_dumpb(value, NULL, 0, flags | JSON_ENCODE_ANY);
    char *text = arena_alloc(arena, size + 1, 1);
    json_dumpb(value, text, size, flags | JSON_ENCODE_ANY);
    return text;
}

void doc_abandon(json_t *value)
{
#ifdef ASSAY_SANITIZED
    json_decref(value);
#else
    (void)value;
#endif
}

static void release(void *value)
{
    json_decref(value);
}

json_t *doc_adopt(struct arena *arena, json_t *value)
{
    arena_defer(arena, release, value);
    return value;
}

json_t *doc_at(const json_t *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        object = json_object_getn(object, path, (size_t)(dot - path));
    return json_object_get(object, path);
}

const char *doc_text(const json_t *object, const char *path)
{
    const json_t *string = doc_at(object, path);
    const char *text = json_string_value(string);
    return text && strlen(text) == json_string_length(string) ? text : NULL;
}

bool doc_text_is(const json_t *object, const char *path, const char *text)
{
    const char *found = doc_text(object, path);
    return found && text && strcmp(found, text) == 0;
}

json_int_t doc_integer(const json_t *object, const char *path)
{
    const json_t *number = doc_at(object, path);
    double real = json_real_value(number);
    return json_is_real(number) && real > -0x1p63 && real < 0x1p63 ? (json_int_t)real
                                                                   : json_integer_value(number);
}

struct bytes doc_bytes(const json_t *string)
{
    return bytes_of(json_string_value(string), json_string_length(string));
}

bool doc_has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (json_is_string(item) && bytes_is(doc_bytes(item), text))
            return true;
    }
    return false;
}

json_t *doc_string(struct bytes text)
{
    if (text_is_valid(text))
        return json_stringn_nocheck(text.size ? (const char *)text.data : "", text.size);
    struct buffer repaired = {0};
    text_repair(&repaired, text);
    json_t *string = json_stringn_nocheck(buffer_string(&repaired), repaired.size);
    buffer_free(&repaired);
    return string;
}

json_t *doc_vprintf(const char *format, va_list args)
{
    char *text;
    int length = vasprintf(&text, format, args);
    if (length < 0)
        memory_exhausted();
    json_t *string = doc_string(bytes_of(text, (size_t)length));
    free(text);
    return string;
}

json_t *doc_printf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    json_t *string = doc_vprintf(format, args);
    va_end(args);
    return string;
}

void doc_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, text ? doc_string(bytes_str(text)) : json_null());
}

void doc_set_integer(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer(value > INT64_MAX ? INT64_MAX : (int64_t)value));
}

static json_t *container(json_t *object, const char *key, json_type type)
{
    json_t *found = json_object_get(object, key);
    if (found && json_typeof(found) == type)
        return found;
    json_object_set_new(object, key, type == JSON_ARRAY ? json_array() : json_object());
    return json_object_get(object, key);
}

json_t *doc_array(json_t *object, const char *key)
{
    return container(object, key, JSON_ARRAY);
}

json_t *doc_object(json_t *object, const char *key)
{
    return container(object, key, JSON_OBJECT);
}

struct ranked {
    json_t *value;
    size_t rank;
};

struct ordering {
    int (*compare)(const json_t *, const json_t *);
};

static int compare_ranked(const void *left, const void *right, void *context)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    int order = ((const struct ordering *)context)->compare(a->value, b->value);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static void sort(json_t *array, struct ordering ordering, bool unique)
{
    size_t count = json_array_size(array);
    struct ranked *items = memory_zeroed(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (struct ranked){json_incref(json_array_get(array, i)), i};
    qsort_r(items, count, sizeof *items, compare_ranked, &ordering);

    json_array_clear(array);
    const json_t *kept = NULL;
    for (size_t i = 0; i < count; i++) {
        if (unique && json_equal(kept, items[i].value)) {
            json_decref(items[i].value);
        } else {
            kept = items[i].value;
            json_array_append_new(array, items[i].value);
        }
    }
    free(items);
}

void doc_sort(json_t *array, int (*compare)(const json_t *, const json_t *))
{
    sort(array, (struct ordering){compare}, false);
}

static int compare_strings(const json_t *a, const json_t *b)
{
    return bytes_compare(doc_bytes(a), doc_bytes(b));
}

void doc_sort_unique(json_t *strings)
{
    sort(strings, (struct ordering){compare_strings}, true);
}
