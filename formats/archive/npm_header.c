#include "formats/archive/npm_header.h"

#include "formats/base/memory.h"
#include "formats/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGEST_SAFE_INTEGER 0x1fffffffffffff

static bool ends_a_line(uint32_t character)
{
    return character == '\n' || character == '\r' || character == 0x2028 || character == 0x2029;
}

static bool is_space(uint32_t character)
{
    return character == ' ' || (character >= '\t' && character <= '\r') || character == 0xa0 ||
           character == 0x1680 || (character >= 0x2000 && character <= 0x200a) ||
           ends_a_line(character) || character == 0x202f || character == 0x205f ||
           character == 0x3000 || character == 0xfeff;
}

static struct bytes skip_spaces(struct bytes text)
{
    if (text.size && isdigit(text.data[0]))
        return text;
    for (struct bytes rest = text; rest.size && is_space(text_next(&rest));)
        text = rest;
    return text;
}

/* node-tar cuts from the first NUL only to the end of that line, so text can resume after it. */
static void add_string(struct buffer *out, struct bytes field)
{
    struct bytes before = bytes_until(field, 0);
    struct bytes cut = bytes_from(field, before.size);
    text_repair(out, before);
    /* Mostly it is all NULs: each byte equals the next. */
    if (cut.size == 0 || memcmp(cut.data, cut.data + 1, cut.size - 1) == 0)
        return;
    for (struct bytes rest = cut; rest.size && !ends_a_line(text_next(&rest));)
        cut = rest;
    text_repair(out, cut);
}

/* JavaScript's parseInt. */
static double parse_integer(struct bytes text, unsigned base)
{
    text = skip_spaces(text);
    bool negative = bytes_consume(&text, BYTES("-"));
    if (!negative)
        bytes_consume(&text, BYTES("+"));
    uint64_t value = 0;
    size_t digits = 0;
    /* No field or record that is long enough to pass the safe integers can be valid. */
    for (; digits < text.size && text.data[digits] - (unsigned)'0' < base; digits++)
        value = value > LARGEST_SAFE_INTEGER ? value : value * base + text.data[digits] - '0';
    return !digits ? NAN : negative ? -(double)value : (double)value;
}

/* JavaScript's Number. */
static double parse_number(struct buffer *value)
{
    char *end;
    const char *start = buffer_string(value);
    start += value->size - skip_spaces(buffer_bytes(value)).size;
    int base = start[0] != '0'            ? 0
               : tolower(start[1]) == 'b' ? 2
               : tolower(start[1]) == 'o' ? 8
               : tolower(start[1]) == 'x' ? 16
                                          : 0;
    if (base ? !isxdigit((unsigned char)start[2])
             : strpbrk(start, "xXnN") && !strstr(start, "Infinity"))
        return NAN;
    double number = base ? (double)strtoull(start + 2, &end, base) : strtod(start, &end);
    return skip_spaces(bytes_str(end)).size ? NAN : number;
}

static void set_record(struct npm_overrides *overrides, struct bytes key, struct bytes value)
{
    static const struct {
        const char *key;
        unsigned bit;
    } keys[] = {
        {"path", NPM_GIVEN_PATH},   {"linkpath", NPM_GIVEN_LINK}, {"size", NPM_GIVEN_SIZE},
        {"uid", NPM_GIVEN_UID},     {"gid", NPM_GIVEN_GID},       {"mtime", NPM_GIVEN_MTIME},
        {"atime", NPM_GIVEN_ATIME}, {"ctime", NPM_GIVEN_CTIME},
    };
    unsigned bit = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        bit |= bytes_is(key, keys[i].key) ? keys[i].bit : 0;

    if (bit == NPM_GIVEN_PATH || bit == NPM_GIVEN_LINK) {
        npm_overrides_add_name(overrides, bit, value);
    } else if (bit == NPM_GIVEN_SIZE) {
        struct buffer text = {0};
        add_string(&text, value);
        double size = parse_number(&text);
        buffer_free(&text);
        if (!(size >= 0))
            return;
        overrides->size = size;
    }
    overrides->given |= bit;
}

/*
 * Records are split at line ends, not by their lengths; one whose length is then wrong is dropped.
 */
void npm_overrides_add_pax(struct npm_overrides *overrides, struct bytes records)
{
    struct buffer text = {0};
    text_repair(&text, records);
    struct bytes rest = buffer_bytes(&text);
    for (struct bytes line, key; bytes_split(&rest, '\n', &line);) {
        if (parse_integer(line, 10) != (double)line.size + 1)
            continue;
        for (int skipped = snprintf(NULL, 0, "%zu ", line.size + 1); skipped && line.size;
             skipped--)
            text_next(&line);
        bytes_split(&line, '=', &key);
        set_record(overrides, key, line);
    }
    buffer_free(&text);
}

void npm_overrides_add_name(struct npm_overrides *overrides, unsigned which, struct bytes name)
{
    struct buffer *slot = which == NPM_GIVEN_PATH ? &overrides->path : &overrides->link;
    slot->size = 0;
    add_string(slot, name);
    overrides->given |= which;
}

void npm_overrides_free(struct npm_overrides *overrides)
{
    buffer_free(&overrides->path);
    buffer_free(&overrides->link);
}

struct decoding {
    const uint8_t *block;
    unsigned given; /* fields that are overridden, and so not even looked at */
    bool threw;
};

/* Octal, or base 256. NAN if it is no number. */
static double number_at(struct decoding *decoding, size_t offset, size_t size)
{
    struct bytes field = bytes_of(decoding->block + offset, size);
    if (!(field.data[0] & 0x80))
        return parse_integer(field, 8);
    bool negative = field.data[0] == 0xff;
    double value = 0;
    for (size_t i = 1; i < size; i++)
        value = value * 256 + (negative ? 0xff - field.data[i] : field.data[i]);
    if ((!negative && field.data[0] != 0x80) || value + negative > (double)LARGEST_SAFE_INTEGER)
        decoding->threw = true;
    return negative ? -value - 1 : value;
}

/* Only a bad base-256 number matters in a field that an install does not use. */
static void check_number(struct decoding *decoding, size_t offset, size_t size, unsigned given)
{
    if ((decoding->block[offset] & 0x80) && !(decoding->given & given))
        number_at(decoding, offset, size);
}

static void add_prefix(struct decoding *decoding, struct buffer *path, unsigned times_given)
{
    if (memcmp(decoding->block + 257, "ustar\00000", 8) != 0)
        return;
    check_number(decoding, 329, 8, 0);
    check_number(decoding, 337, 8, 0);
    bool long_prefix = decoding->block[475] != 0;
    if (!long_prefix) {
        decoding->given = times_given;
        check_number(decoding, 476, 12, NPM_GIVEN_ATIME);
        check_number(decoding, 488, 12, NPM_GIVEN_CTIME);
    }
    add_string(path, bytes_of(decoding->block + 345, long_prefix ? 155 : 130));
    if (long_prefix || path->size)
        buffer_add_byte(path, '/');
}

static unsigned sum_of(const uint8_t *block)
{
    /* Half a block fits sixteen bits, which are added twice as fast. */
    uint16_t halves[2] = {0};
    for (size_t i = 0; i < TAR_BLOCK_SIZE / 2; i++) {
        halves[0] += block[i];
        halves[1] += block[TAR_BLOCK_SIZE / 2 + i];
    }
    unsigned sum = 8U * ' ' + halves[0] + halves[1];
    for (size_t i = 148; i < 156; i++)
        sum -= block[i];
    return sum;
}

static const char *fault_of(const struct npm_header *header)
{
    bool is_link = header->type == '1' || header->type == '2';
    if (!header->path.size)
        return "has no path";
    if (is_link && !header->link.size)
        return "is a link to nothing";
    if (!is_link && header->type != 'x' && header->type != 'g' && header->link.size)
        return "has a link name but is no link";
    return NULL;
}

static void decode_names(struct decoding *decoding, struct npm_header *header,
                         const struct npm_overrides *next, unsigned all_given)
{
    bool overridden = decoding->given & next->given & NPM_GIVEN_PATH;
    header->path.size = header->link.size = 0;
    add_prefix(decoding, &header->path, next->given | all_given);
    size_t prefix_size = header->path.size;
    if (overridden)
        buffer_add(&header->path, buffer_bytes(&next->path));
    else
        add_string(&header->path, bytes_of(decoding->block, 100));
    if (header->type == '0' &&
        bytes_ends(bytes_from(buffer_bytes(&header->path), prefix_size), BYTES("/")))
        header->type = '5';
    add_string(&header->link, bytes_of(decoding->block + 157, 100));
}

enum npm_block npm_header_decode(struct npm_header *header, const uint8_t block[TAR_BLOCK_SIZE],
                                 const struct npm_overrides *next, const struct npm_overrides *all)
{
    header->type = block[156] ? block[156] : '0';
    bool ordinary = (header->type >= '0' && header->type <= '7') || header->type == 'D';
    struct decoding decoding = {block, ordinary ? next->given | all->given : 0};

    double mode = number_at(&decoding, 100, 8);
    header->mode = isnan(mode) ? 0 : (unsigned)(int64_t)mode & 07777;
    header->size = !(decoding.given & NPM_GIVEN_SIZE) ? number_at(&decoding, 124, 12)
                   : next->given & NPM_GIVEN_SIZE     ? next->size
                                                      : all->size;
    check_number(&decoding, 108, 8, NPM_GIVEN_UID);
    check_number(&decoding, 116, 8, NPM_GIVEN_GID);
    check_number(&decoding, 136, 12, NPM_GIVEN_MTIME);
    /* Twelve bytes, not eight: the digits may run on into the type flag. */
    double claimed = number_at(&decoding, 148, 12);
    decode_names(&decoding, header, next, all->given);
    if (!(header->size >= 0) || header->type == '5')
        header->size = 0;

    unsigned sum = sum_of(block);
    header->fault = decoding.threw   ? "has a malformed number"
                    : claimed != sum ? "has a wrong checksum"
                                     : fault_of(header);
    if (decoding.threw)
        return NPM_BLOCK_UNDECODABLE;
    if (isnan(claimed) && sum == 8 * ' ')
        return NPM_BLOCK_NULL;
    return header->fault ? NPM_BLOCK_INVALID : NPM_BLOCK_HEADER;
}

void npm_header_free(struct npm_header *header)
{
    buffer_free(&header->path);
    buffer_free(&header->link);
}
