#include "formats/base/text.h"

#include "formats/base/cursor.h"
#include "formats/base/memory.h"

enum { REPLACEMENT = 0xfffd };

locale_t text_locale(void)
{
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "C", (locale_t)0);
    return locale;
}

uint32_t text_next(struct bytes *rest)
{
    uint8_t lead = rest->data[0];
    *rest = bytes_from(*rest, 1);
    if (lead < 0x80)
        return lead;
    if (lead < 0xc2 || lead > 0xf4)
        return TEXT_INVALID;

    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    unsigned following = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    uint32_t character = lead & (0x3fU >> following);
    for (; following; following--, low = 0x80, high = 0xbf) {
        if (!rest->size || rest->data[0] < low || rest->data[0] > high)
            return TEXT_INVALID;
        character = character << 6 | (rest->data[0] & 0x3fU);
        *rest = bytes_from(*rest, 1);
    }
    return character;
}

void text_add_character(struct buffer *out, uint32_t character)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    if (character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
        character = REPLACEMENT;
    unsigned following = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    buffer_add_byte(out, (uint8_t)(leads[following] | character >> (6 * following)));
    while (following--)
        buffer_add_byte(out, (uint8_t)(0x80 | (character >> (6 * following) & 0x3f)));
}

/* Most text is short and ASCII. The last word may overlap the one before. */
static bool is_ascii(struct bytes text)
{
    uint64_t all = 0;
    uint64_t word;
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++)
            all |= text.data[i];
    } else {
        memcpy(&all, text.data + text.size - sizeof all, sizeof all);
        for (size_t at = 0; at + sizeof word < text.size; at += sizeof word)
            all |= *(uint64_t *)memcpy(&word, text.data + at, sizeof word);
    }
    return !(all & 0x8080808080808080);
}

bool text_is_valid(struct bytes text)
{
    if (is_ascii(text))
        return true;
    while (text.size) {
        uint64_t word = UINT64_MAX;
        if (text.size >= sizeof word)
            memcpy(&word, text.data, sizeof word);
        if (!(word & 0x8080808080808080))
            text = bytes_from(text, sizeof word);
        else if (text_next(&text) == TEXT_INVALID)
            return false;
    }
    return true;
}

void text_repair(struct buffer *out, struct bytes text)
{
    if (text_is_valid(text)) {
        buffer_add(out, text);
        return;
    }
    while (text.size)
        text_add_character(out, text_next(&text));
}

void text_from_utf16(struct buffer *out, struct bytes text, bool big_endian)
{
    struct cursor cursor = cursor_at(text, 0, big_endian);
    while (cursor.rest.size >= 2) {
        uint32_t unit = cursor_u16(&cursor);
        struct cursor ahead = cursor;
        uint32_t trail = cursor_u16(&ahead);
        if ((unit & 0xfc00) == 0xd800 && (trail & 0xfc00) == 0xdc00) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (trail & 0x3ff));
            cursor = ahead;
        }
        text_add_character(out, unit);
    }
}

char *text_lower_case(struct arena *arena, struct bytes text)
{
    char *copy = arena_string(arena, text);
    for (size_t i = 0; i < text.size; i++)
        if (copy[i] >= 'A' && copy[i] <= 'Z')
            copy[i] += 'a' - 'A';
    return copy;
}

struct bytes text_without_bom(struct bytes text)
{
    bytes_consume(&text, BYTES("\xef\xbb\xbf"));
    return text;
}

struct bytes text_decode(struct arena *arena, struct bytes saved)
{
    bool big_endian = bytes_consume(&saved, BYTES("\xfe\xff"));
    if (!big_endian && !bytes_consume(&saved, BYTES("\xff\xfe")))
        return text_without_bom(saved);
    struct buffer decoded = {0};
    text_from_utf16(&decoded, saved, big_endian);
    struct bytes text = arena_copy(arena, buffer_bytes(&decoded));
    buffer_free(&decoded);
    return text;
}

bool text_is_unsafe(uint32_t character)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0x0000, 0x001f}, {0x007f, 0x009f}, {0x00ad, 0x00ad},   {0x061c, 0x061c}, {0x115f, 0x1160},
        {0x180e, 0x180e}, {0x200b, 0x200f}, {0x2028, 0x202e},   {0x2060, 0x206f}, {0x3164, 0x3164},
        {0xfeff, 0xfeff}, {0xfff9, 0xfffb}, {0xe0000, 0xe01ef},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && character >= ranges[i].first; i++)
        if (character <= ranges[i].last)
            return true;
    return false;
}

static bool is_layout(uint32_t character, struct bytes following)
{
    return character == '\n' || character == '\t' ||
           (character == '\r' && bytes_starts(following, BYTES("\n")));
}

void text_inert(struct buffer *out, struct bytes text, bool keep_layout)
{
    while (text.size) {
        struct bytes raw = text;
        uint32_t character = text_next(&text);
        raw.size -= text.size;
        if (character == TEXT_INVALID) {
            for (size_t i = 0; i < raw.size; i++)
                buffer_printf(out, "\\x%02x", raw.data[i]);
        } else if (!text_is_unsafe(character) || (keep_layout && is_layout(character, text))) {
            buffer_add(out, raw);
        } else if (character == '\n') {
            buffer_add_text(out, "\\n");
        } else {
            buffer_printf(out, character < 0x80 ? "\\x%02x" : "\\u{%04x}", character);
        }
    }
}
