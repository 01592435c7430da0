#include "formats/base/bytes.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <strings.h>

size_t bytes_find(struct bytes view, struct bytes needle)
{
    if (needle.size == 0)
        return 0;
    const uint8_t *hit = view.size ? memmem(view.data, view.size, needle.data, needle.size) : NULL;
    return hit ? (size_t)(hit - view.data) : BYTES_NOT_FOUND;
}

bool bytes_contains(struct bytes view, struct bytes needle)
{
    return bytes_find(view, needle) != BYTES_NOT_FOUND;
}

int bytes_compare(struct bytes a, struct bytes b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool bytes_is_nocase(struct bytes view, const char *text)
{
    return view.size == strlen(text) &&
           (view.size == 0 || strncasecmp((const char *)view.data, text, view.size) == 0);
}

bool bytes_starts_nocase(struct bytes view, const char *prefix)
{
    return bytes_is_nocase(bytes_first(view, strlen(prefix)), prefix);
}

struct bytes bytes_trim(struct bytes view)
{
    while (view.size && isspace(view.data[0]))
        view = bytes_from(view, 1);
    while (view.size && isspace(view.data[view.size - 1]))
        view.size--;
    return view;
}

struct bytes bytes_until(struct bytes view, uint8_t stop)
{
    const uint8_t *hit = view.size ? memchr(view.data, stop, view.size) : NULL;
    return hit ? bytes_first(view, (size_t)(hit - view.data)) : view;
}

struct bytes bytes_after_last(struct bytes view, uint8_t separator)
{
    const uint8_t *hit = view.size ? memrchr(view.data, separator, view.size) : NULL;
    return hit ? bytes_from(view, (size_t)(hit - view.data) + 1) : view;
}

struct bytes bytes_before_last(struct bytes view, uint8_t separator)
{
    size_t through = view.size - bytes_after_last(view, separator).size;
    return bytes_first(view, through ? through - 1 : 0);
}

bool bytes_split(struct bytes *rest, uint8_t separator, struct bytes *piece)
{
    bool more = rest->size > 0;
    *piece = bytes_until(*rest, separator);
    *rest = bytes_from(*rest, piece->size + 1);
    return more;
}

bool bytes_line(struct bytes *rest, struct bytes *line)
{
    bool more = bytes_split(rest, '\n', line);
    if (bytes_ends(*line, BYTES("\r")))
        line->size--;
    return more;
}

bool bytes_to_number(struct bytes digits, unsigned base, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        unsigned digit = (unsigned)OPENSSL_hexchar2int(digits.data[i]);
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return digits.size > 0;
}
