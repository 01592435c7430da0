/* jansson's own writer leaves C1 and bidirectional controls raw, and is several times slower. */
#include "reports/json.h"

#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "formats/base/text.h"

enum { INDENT = 2, NUMBER_SIZE = 32, WORTH_DRAINING = 64 * 1024 };

struct writer {
    struct buffer *out;
    enum json_layout layout;
    void (*drain)(struct buffer *out);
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
    if (writer->drain && writer->out->size >= WORTH_DRAINING)
        writer->drain(writer->out);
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

static void write_key(struct writer *writer, struct bytes key)
{
    write_string(writer, key);
    buffer_add(writer->out, writer->layout == LAYOUT_INDENTED ? BYTES(": ") : BYTES(":"));
}

static void write_scalar(struct writer *writer, struct packed_item item)
{
    if (item.type == JSON_STRING)
        write_string(writer, item.text);
    else if (item.type == JSON_INTEGER)
        write_integer(writer->out, (json_int_t)item.number);
    else
        buffer_add_text(writer->out, item.type == JSON_TRUE    ? "true"
                                     : item.type == JSON_FALSE ? "false"
                                                               : "null");
}

/* Whatever the bytes are, what is written is JSON. */
static void write_packed(struct writer *writer, struct unpacking *in, struct packed_item item)
{
    bool is_object = item.type == JSON_OBJECT;
    if (!is_object && item.type != JSON_ARRAY) {
        write_scalar(writer, item);
        return;
    }
    size_t count = 0;
    buffer_add_byte(writer->out, is_object ? '{' : '[');
    while ((item = packed_next(in)).type != PACKED_END) {
        begin_item(writer, count++);
        if (is_object)
            write_key(writer, item.text);
        write_packed(writer, in, is_object ? packed_next(in) : item);
    }
    end_container(writer, count, is_object ? '}' : ']');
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
        write_key(writer, bytes_of(json_object_iter_key(at), json_object_iter_key_len(at)));
        write_value(writer, json_object_iter_value(at));
    }
    end_container(writer, count, '}');
}

/* Recursion is as deep as the value, which jansson's parser has bounded. */
static void write_value(struct writer *writer, const json_t *value)
{
    struct buffer *out = writer->out;
    struct unpacking sealed;
    if (packed_open(value, &sealed))
        write_packed(writer, &sealed, packed_next(&sealed));
    else if (json_is_object(value))
        write_object(writer, (json_t *)value);
    else if (json_is_array(value))
        write_array(writer, value);
    else if (json_is_real(value))
        out->size += json_dumpb(value, (char *)buffer_reserve(out, NUMBER_SIZE), NUMBER_SIZE,
                                JSON_ENCODE_ANY);
    else
        write_scalar(writer,
                     (struct packed_item){value ? json_typeof(value) : JSON_NULL,
                                          (uint64_t)json_integer_value(value), doc_bytes(value)});
}

void json_stream(struct buffer *out, const json_t *value, enum json_layout layout,
                 void (*drain)(struct buffer *out))
{
    write_value(&(struct writer){out, layout, drain}, value);
    buffer_add_byte(out, '\n');
}

void json_render(struct buffer *out, const json_t *value, enum json_layout layout)
{
    json_stream(out, value, layout, NULL);
}
