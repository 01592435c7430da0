#include "formats/codesign/der.h"

#include "formats/base/cursor.h"

enum { LONG_FORM = 0x80, HIGH_TAG = 0x1f };

#define OPEN_LENGTH UINT64_MAX

static uint64_t take_header(struct cursor *cursor, uint8_t *tag)
{
    *tag = cursor_u8(cursor);
    uint8_t first = cursor_u8(cursor);
    if ((*tag & HIGH_TAG) == HIGH_TAG || first > LONG_FORM + 4 ||
        (first == LONG_FORM && !(*tag & DER_CONSTRUCTED)))
        cursor->failed = true;
    if (cursor->failed || first < LONG_FORM)
        return first;
    return first == LONG_FORM ? OPEN_LENGTH : cursor_uint(cursor, first - LONG_FORM);
}

/* Content of open length ends at the pair of zeros that matches its header. */
static struct bytes take_open(struct cursor *cursor)
{
    struct bytes start = cursor->rest;
    for (size_t depth = 1; depth && !cursor->failed;) {
        uint8_t tag;
        uint64_t length = take_header(cursor, &tag);
        if (length == OPEN_LENGTH)
            depth++;
        else if (tag == 0 && length == 0)
            depth--;
        else
            cursor_skip(cursor, length);
    }
    return bytes_first(start, start.size - cursor->rest.size - 2);
}

struct der der_next(struct bytes *rest)
{
    struct cursor cursor = cursor_at(*rest, 0, true);
    struct der element;
    uint64_t length = take_header(&cursor, &element.tag);
    element.content = length == OPEN_LENGTH ? take_open(&cursor) : cursor_take(&cursor, length);
    if (cursor.failed || !element.tag)
        return (struct der){0};
    element.whole = bytes_first(*rest, rest->size - cursor.rest.size);
    *rest = cursor.rest;
    return element;
}

struct der der_take(struct bytes *rest, enum der_tag tag)
{
    return rest->size && rest->data[0] == tag ? der_next(rest) : (struct der){0};
}

struct bytes der_inside(struct bytes data, enum der_tag tag)
{
    return der_take(&data, tag).content;
}

bool der_next_certificate(struct bytes *rest, struct der_certificate *certificate)
{
    for (struct der element; (element = der_next(rest)).tag;) {
        struct bytes fields = der_inside(element.content, DER_SEQUENCE);
        der_take(&fields, DER_CONTEXT_0); /* version */
        certificate->whole = element.whole;
        certificate->serial = der_take(&fields, DER_INTEGER).content;
        der_take(&fields, DER_SEQUENCE); /* algorithm */
        certificate->issuer = der_take(&fields, DER_SEQUENCE).whole;
        der_take(&fields, DER_SEQUENCE); /* validity */
        certificate->subject = der_take(&fields, DER_SEQUENCE).whole;
        if (element.tag == DER_SEQUENCE && certificate->subject.size)
            return true;
    }
    return false;
}
