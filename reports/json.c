/* jansson's own writer leaves C1 and bidirectional controls raw, and is several times slower. */
#include "reports/json.h"

#include "formats/base/doc.h"
#include "formats/base/text.h"

enum { INDENT = 2, NUMBER_SIZE = 32 };

struct writer {
    struct buffer *out;
    enum json_layout layout;
    size_t depth;
};

/* Whether any of the eight bytes is a control, a quote, a backslash, '<' or beyond '~'. */
static bool has_special(uint64_t word)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t borrows = (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                       ((word ^ ones * '\\') - ones) | ((word ^ ones * '<') - ones);
    return (borrows | word | (word + ones)) & ones * 0x80;
}

static size_t plain_length(struct bytes text)
{
    size_t at = 0;
    for (uint64_t word; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if (has_special(word))
            break;
    }
    for (; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '<')
            break;
    }
    return at;
}

static void write_character(struct writer *writer, uint32_t character)
{
    struct buffer *out = writer->out;
    if (character == '"' || character == '\\' || character == '\n' || character == '\t') {
        buffer_add_byte(out, '\\');
        buffer_add_byte(out, character == '\n'   ? 'n'
                             : character == '\t' ? 't'
                                                 : (uint8_t)character);
    } else if (character == '<' ? writer->layout != LAYOUT_IN_HTML : !text_is_unsafe(character)) {
        text_add_character(out, character);
    } else if (character < 0x10000) {
        buffer_printf(out, "\\u%04x", character);
    } else {
        character -= 0x10000;
        buffer_printf(out, "\\u%04x\\u%04x", 0xd800 | character >> 10,
                      0xdc00 | (character & 0x3ff));
    }
}

static void write_string(struct writer *writer, struct bytes text)
{
    buffer_add_byte(writer->out, '"');
    for (;;) {
        size_t plain = plain_length(text);
        buffer_add(writer->out, bytes_first(text, plain));
        text = bytes_from(text, plain);
        if (!text.size)
            break;
        write_character(writer, text_next(&text));
    }
    buffer_add_byte(writer->out, '"');
}

static void write_integer(struct buffer *out, json_int_t value)
{
    uint8_t digits[NUMBER_SIZE];
    size_t start = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        digits[--start] = (uint8_t)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        digits[--start] = '-';
    buffer_add(out, bytes_of(digits + start, sizeof digits - start));
}

static void new_line(struct writer *writer)
{
    if (writer->layout != LAYOUT_INDENTED)
        return;
    size_t size = 1 + writer->depth * INDENT;
    uint8_t *room = buffer_reserve(writer->out, size);
    memset(room, ' ', size);
    room[0] = '\n';
    writer->out->size += size;
}

static void begin_item(struct writer *writer, size_t index)
{
    if (index)
        buffer_add_byte(writer->out, ',');
    else
        writer->depth++;
    new_line(writer);
}

static void end_container(struct writer *writer, size_t count, uint8_t bracket)
{
    if (count) {
        writer->depth--;
        new_line(writer);
    }
    buffer_add_byte(writer->out, bracket);
}

static void write_value(struct writer *writer, const json_t *value);

static void write_array(struct writer *writer, const json_t *array)
{
    size_t count = json_array_size(array);
    buffer_add_byte(writer->out, '[');
    for (size_t i = 0; i < count; i++) {
        begin_item(writer, i);
        write_value(writer, json_array_get(array, i));
    }
    end_container(writer, count, ']');
}

static void write_object(struct writer *writer, json_t *object)
{
    size_t count = 0;
    buffer_add_byte(writer->out, '{');
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        begin_item(writer, count++);
        write_string(writer, bytes_of(json_object_iter_key(at), json_object_iter_key_len(at)));
        buffer_add(writer->out, writer->layout == LAYOUT_INDENTED ? BYTES(": ") : BYTES(":"));
        write_value(writer, json_object_iter_value(at));
    }
    end_container(writer, count, '}');
}

/* Recursion is as deep as the value, which jansson's parser has bounded. */
static void write_value(struct writer *writer, const json_t *value)
{
    struct buffer *out = writer->out;
    if (json_is_string(value))
        write_string(writer, doc_bytes(value));
    else if (json_is_object(value))
        write_object(writer, (json_t *)value);
    else if (json_is_array(value))
        write_array(writer, value);
    else if (json_is_integer(value))
        write_integer(out, json_integer_value(value));
    else if (json_is_real(value))
        out->size += json_dumpb(value, (char *)buffer_reserve(out, NUMBER_SIZE), NUMBER_SIZE,
                                JSON_ENCODE_ANY);
    else
        buffer_add_text(out, json_is_true(value)    ? "true"
                             : json_is_false(value) ? "false"
                                                    : "null");
}

void json_render(struct buffer *out, const json_t *value, enum json_layout layout)
{
    write_value(&(struct writer){out, layout, 0}, value);
    buffer_add_byte(out, '\n');
}
