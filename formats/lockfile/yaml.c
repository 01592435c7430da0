/* The plain YAML that package managers write, as JSON. What could read two ways is refused. */
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/lockfile/reader.h"

#include <yaml.h>

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    struct error *error;
};

static bool fail_at(struct reader *reader, yaml_mark_t mark, const char *cause)
{
    return error_set(reader->error, "line %zu, column %zu: %s", mark.line + 1, mark.column + 1,
                     cause);
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (reader->parser.error == YAML_MEMORY_ERROR)
        memory_exhausted();
    if (reader->parser.error == YAML_READER_ERROR)
        return error_set(reader->error, "byte %zu: %s", reader->parser.problem_offset,
                         reader->parser.problem);
    return fail_at(reader, reader->parser.problem_mark, reader->parser.problem);
}

static json_t *read_value(struct reader *reader, unsigned depth);

static bool read_pair(struct reader *reader, json_t *object, unsigned depth)
{
    yaml_mark_t mark = reader->event.start_mark;
    json_t *key = read_value(reader, depth);
    if (!key)
        return false;
    const char *text = json_string_value(key);
    bool ok = true;
    if (!text || strlen(text) != json_string_length(key) || strcmp(text, "<<") == 0)
        ok = fail_at(reader, mark, "a key must be plain text");
    else if (json_object_get(object, text))
        ok = fail_at(reader, mark, "the key is repeated");
    ok = ok && advance(reader) && json_object_set_new(object, text, read_value(reader, depth)) == 0;
    json_decref(key);
    return ok;
}

static json_t *read_items(struct reader *reader, json_t *items, yaml_event_type_t end,
                          unsigned depth)
{
    bool ok = limit_allows(LIMIT_DEPTH, depth, reader->error);
    while (ok && advance(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == end)
            return items;
        if (type == YAML_DOCUMENT_START_EVENT || type == YAML_DOCUMENT_END_EVENT)
            continue;
        ok = json_is_object(items) ? read_pair(reader, items, depth)
                                   : json_array_append_new(items, read_value(reader, depth)) == 0;
    }
    json_decref(items);
    return NULL;
}

/* The value that starts at the current event. */
static json_t *read_value(struct reader *reader, unsigned depth)
{
    const yaml_event_t *event = &reader->event;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        /* A tag can make a key merge a mapping in, or a value null. */
        if (event->data.scalar.tag) {
            fail_at(reader, event->start_mark, "a lockfile has no YAML tags");
            return NULL;
        }
        return doc_string(bytes_of(event->data.scalar.value, event->data.scalar.length));
    case YAML_STREAM_START_EVENT:
        return read_items(reader, json_array(), YAML_STREAM_END_EVENT, depth);
    case YAML_SEQUENCE_START_EVENT:
        return read_items(reader, json_array(), YAML_SEQUENCE_END_EVENT, depth + 1);
    case YAML_MAPPING_START_EVENT:
        return read_items(reader, json_object(), YAML_MAPPING_END_EVENT, depth + 1);
    default:
        fail_at(reader, event->start_mark, "a lockfile has no YAML aliases");
        return NULL;
    }
}

/* These end a line or a comment in libyaml's YAML 1.1, but not in the package managers' 1.2. */
static bool has_plain_line_ends(struct bytes text, struct error *error)
{
    const struct bytes ends[] = {BYTES("\xc2\x85"), BYTES("\u2028"), BYTES("\u2029")};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        size_t at = bytes_find(text, ends[i]);
        if (at != BYTES_NOT_FOUND)
            return error_set(error, "byte %zu: a Unicode line separator must be escaped", at);
    }
    return true;
}

json_t *lock_parse_yaml(struct lock *lock, struct bytes text)
{
    if (!has_plain_line_ends(text, lock->error))
        return NULL;
    struct reader reader = {.error = lock->error};
    if (!yaml_parser_initialize(&reader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&reader.parser, text.size ? text.data : BYTES("").data, text.size);
    json_t *documents = advance(&reader) ? read_value(&reader, 0) : NULL;
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return doc_adopt(&lock->arena, documents);
}
