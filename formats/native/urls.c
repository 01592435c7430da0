/*
 * URLs in a binary. Rust and Go store strings end to end with nothing between them, so the end of
 * a URL has to be guessed, and a path may carry the start of the next string.
 */
#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "formats/native/contents.h"

#include <ctype.h>

enum { LONGEST_URL = 300 };

static const char *const schemes[] = {"https", "http", "wss", "ws", "ftps", "ftp", "ssh", "git"};

/* Endings at which a host is cut when other text runs on from it. */
static const char *const endings[] = {"com", "org", "net", "dev", "edu", "gov", "io"};

static size_t scheme_size(struct bytes before)
{
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (bytes_ends(before, bytes_str(schemes[i])))
            return strlen(schemes[i]);
    return 0;
}

/* What may follow "://", up to the first byte that no URL holds, or the next URL. */
static struct bytes url_tail(struct bytes text)
{
    size_t size = 0;
    text = bytes_first(text, LONGEST_URL);
    for (; size < text.size && isgraph(text.data[size]); size++) {
        if (bytes_starts(bytes_from(text, size), BYTES("://"))) {
            size -= scheme_size(bytes_first(text, size));
            break;
        }
        if (strchr("\"'<>\\^`{|}()", text.data[size]))
            break;
    }
    text = bytes_first(text, size);
    while (text.size && strchr(".,;:!?[]", text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Where the host starts: after a user name, if there is one. */
static size_t host_start(struct bytes tail)
{
    struct bytes authority = bytes_until(bytes_until(bytes_until(tail, '/'), '?'), '#');
    return authority.size - bytes_after_last(authority, '@').size;
}

static struct bytes leading_name(struct bytes text)
{
    size_t size = 0;
    while (size < text.size &&
           (isalnum(text.data[size]) || text.data[size] == '.' || text.data[size] == '-'))
        size++;
    return bytes_first(text, size);
}

static bool is_address(struct bytes host)
{
    unsigned parts = 0;
    uint64_t number;
    for (struct bytes part; bytes_split(&host, '.', &part); parts++)
        if (!bytes_to_number(part, 10, &number) || number > 255)
            return false;
    return parts == 4;
}

static bool is_word(struct bytes label)
{
    for (size_t i = 0; i < label.size; i++)
        if (!isalpha(label.data[i]))
            return false;
    return label.size >= 2;
}

/* `name` up to the end of its host, or empty. `closed` says that nothing can have run on. */
static struct bytes plausible_host(struct bytes name, bool closed)
{
    struct bytes last = bytes_after_last(name, '.');
    if (is_address(name) || bytes_is(name, "localhost"))
        return name;
    if (last.size == name.size || bytes_starts(name, BYTES(".")) || bytes_starts(name, BYTES("-")))
        return (struct bytes){0};
    if (closed && (is_word(last) || bytes_starts(last, BYTES("xn--"))))
        return name;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (bytes_starts(last, bytes_str(endings[i])))
            return bytes_first(name, name.size - last.size + strlen(endings[i]));
    return bytes_first(name, is_word(last) ? name.size : 0);
}

void url_note(struct reader *reader, struct bytes text, size_t at)
{
    size_t scheme = scheme_size(bytes_first(text, at));
    if (!scheme)
        return;
    struct bytes tail = url_tail(bytes_from(text, at + 3));
    size_t start = host_start(tail);
    struct bytes name = leading_name(bytes_from(tail, start));
    struct cursor after = cursor_at(text, at + 3 + start + name.size, false);
    uint8_t next = cursor_u8(&after);
    bool has_more = next && strchr("/:?#", next);
    struct bytes host = plausible_host(name, has_more || !next);
    if (!host.size)
        return;
    if (host.size < name.size || !has_more)
        tail = bytes_first(tail, start + host.size);
    struct bytes url = bytes_first(bytes_from(text, at - scheme), scheme + 3 + tail.size);
    if (reader->allowance->spent || !map_add(reader->arena, &reader->noted, url))
        return;
    reader_add(reader, &reader->native->urls, url);
    reader_add(reader, &reader->native->hosts,
               bytes_of(text_lower_case(reader->arena, host), host.size));
}
