#include "formats/archive/path.h"

#include "formats/base/memory.h"
#include "formats/base/text.h"

#include <ctype.h>
#include <wctype.h>

static bool is_slash(struct bytes path, size_t index)
{
    return index < path.size && (path.data[index] == '/' || path.data[index] == '\\');
}

/* Like bytes_split, at either kind of slash. */
static bool next_part(struct bytes *rest, struct bytes *part)
{
    size_t size = 0;
    bool more = rest->size > 0;
    while (size < rest->size && !is_slash(*rest, size))
        size++;
    *part = bytes_first(*rest, size);
    *rest = bytes_from(*rest, size + 1);
    return more;
}

static bool says_nothing(struct bytes part)
{
    return !part.size || bytes_is(part, ".");
}

void path_tidy(struct buffer *out, struct bytes path)
{
    size_t start = out->size;
    for (struct bytes part; bytes_split(&path, '/', &part);) {
        if (says_nothing(part))
            continue;
        if (out->size > start)
            buffer_add_byte(out, '/');
        buffer_add(out, part);
    }
}

bool path_climbs(struct bytes path)
{
    if (!bytes_contains(path, BYTES("..")))
        return false;
    for (struct bytes part; next_part(&path, &part);)
        if (bytes_is(part, ".."))
            return true;
    return false;
}

static size_t span(struct bytes path, size_t from, bool slashes)
{
    while (from < path.size && is_slash(path, from) == slashes)
        from++;
    return from;
}

/* As Node.js's path.win32.parse, except that node-tar takes forward slashes one at a time. */
static size_t root_size(struct bytes path)
{
    if (path.size >= 2 && isalpha(path.data[0]) && path.data[1] == ':')
        return is_slash(path, 2) ? 3 : 2;
    if (!is_slash(path, 0))
        return 0;
    if (!is_slash(path, 1) || (path.data[0] == '/' && !bytes_starts(path, BYTES("//?/"))))
        return 1;
    size_t host_end = span(path, 2, false);
    size_t share = span(path, host_end, true);
    return host_end > 2 && share < path.size ? span(path, share, false) + 1 : 1;
}

struct bytes path_without_root(struct bytes path)
{
    for (size_t size; (size = root_size(path));)
        path = bytes_from(path, size);
    return path;
}

bool path_link_leaves(struct bytes path, struct bytes target)
{
    long depth = 0;
    struct bytes part;
    while (bytes_ends(path, BYTES("/")))
        path.size--;
    path.size -= bytes_after_last(path, '/').size;
    while (bytes_split(&path, '/', &part))
        depth += !says_nothing(part);
    while (depth >= 0 && next_part(&target, &part))
        depth += bytes_is(part, "..") ? -1 : !says_nothing(part);
    return depth < 0;
}

/* HFS+ ignores these in names. */
static bool is_ignorable(uint32_t character)
{
    return (character >= 0x200c && character <= 0x200f) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x206a && character <= 0x206f) || character == 0xfeff;
}

static void fold_part(struct buffer *out, struct bytes part)
{
    locale_t locale = text_locale();
    uint8_t *room = buffer_reserve(out, part.size);
    size_t plain = 0;
    for (; plain < part.size && part.data[plain] < 0x80; plain++)
        room[plain] = (uint8_t)tolower(part.data[plain]);
    out->size += plain;
    for (part = bytes_from(part, plain); part.size;) {
        uint32_t character = text_next(&part);
        if (!is_ignorable(character))
            text_add_character(out, towlower_l(towupper_l(character, locale), locale));
    }
}

void path_fold(struct buffer *out, struct bytes path)
{
    size_t start = out->size;
    for (struct bytes part; next_part(&path, &part);) {
        /* Windows drops dots and spaces at the end of a name. */
        while (bytes_ends(part, BYTES(".")) || bytes_ends(part, BYTES(" ")))
            part.size--;
        if (part.size && out->size > start)
            buffer_add_byte(out, '/');
        fold_part(out, part);
    }
}

bool path_is_test_data(struct bytes folder)
{
    static const char *const names[] = {
        "test",      "tests",   "__tests__", "testdata", "test-data",    "test_data",
        "testsuite", "fixture", "fixtures",  "examples", "__fixtures__", "test-fixtures",
    };
    for (struct bytes name; bytes_split(&folder, '/', &name);)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (bytes_is_nocase(name, names[i]))
                return true;
    return false;
}
