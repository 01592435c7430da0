#include "formats/npm/url.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { HTTP_PORT = 80, HTTPS_PORT = 443, ESCAPE_SIZE = 3 };

static bool is_secure(struct bytes text)
{
    return bytes_starts_nocase(text, "https://");
}

bool url_is_http(struct bytes text)
{
    return is_secure(text) || bytes_starts_nocase(text, "http://");
}

struct bytes url_decode(struct arena *arena, struct bytes text)
{
    uint8_t *out = arena_alloc(arena, text.size + 1, 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        struct bytes digits;
        uint64_t value;
        bool escaped = text.data[at] == '%' && bytes_slice(text, at + 1, 2, &digits) &&
                       bytes_to_number(digits, 16, &value) && value;
        out[size++] = escaped ? (uint8_t)value : text.data[at];
        at += escaped ? 2 : 0;
    }
    return bytes_of(out, size);
}

static const char *escape(struct arena *arena, struct bytes text)
{
    char *out = arena_alloc(arena, text.size + 1, ESCAPE_SIZE);
    char *end = out;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t c = text.data[at];
        if (c > ' ' && c < 0x7f && !strchr("\"<>\\`{}", c))
            *end++ = (char)c;
        else
            end += snprintf(end, ESCAPE_SIZE + 1, "%%%02X", c);
    }
    return out;
}

/* Resolves "." and "..", as Node.js does, so that credentials go by the path that is requested. */
static struct bytes without_dots(struct arena *arena, struct bytes path)
{
    uint8_t *out = arena_alloc(arena, path.size + 1, 1);
    size_t size = 0;
    while (bytes_consume(&path, BYTES("/"))) {
        struct bytes part = bytes_until(path, '/');
        struct bytes plain = bytes_contains(part, BYTES("%")) ? url_decode(arena, part) : part;
        path = bytes_from(path, part.size);
        if (bytes_is(plain, ".."))
            while (size && out[--size] != '/')
                continue;
        bool dots = bytes_is(plain, ".") || bytes_is(plain, "..");
        if (!dots || !path.size)
            out[size++] = '/';
        for (size_t i = 0; !dots && i < part.size; i++)
            out[size++] = part.data[i];
    }
    return bytes_of(out, size);
}

/* NULL unless it is a plain name or address. */
static const char *parse_host(struct arena *arena, struct bytes text)
{
    size_t bracket = bytes_starts(text, BYTES("[")) && bytes_ends(text, BYTES("]"));
    char *host = arena_string(arena, text);
    for (size_t at = bracket; at < text.size - bracket; at++) {
        int c = tolower(text.data[at]);
        if (c != '.' && !(bracket ? isxdigit(c) || c == ':' : isalnum(c) || c == '-' || c == '_'))
            return NULL;
        host[at] = (char)c;
    }
    return text.size > 2 * bracket ? host : NULL;
}

static bool parse_authority(struct arena *arena, struct bytes text, struct url *url)
{
    struct bytes host = bytes_after_last(text, '@');
    if (host.size < text.size)
        url->login = url_decode(arena, bytes_first(text, text.size - host.size - 1));

    uint64_t usual = url->secure ? HTTPS_PORT : HTTP_PORT;
    uint64_t port = usual;
    struct bytes digits = bytes_after_last(host, ':');
    if (digits.size < host.size && !bytes_ends(host, BYTES("]"))) {
        host.size -= digits.size + 1;
        if (digits.size && (!bytes_to_number(digits, 10, &port) || port > UINT16_MAX))
            return false;
    }
    url->host = parse_host(arena, host);
    if (!url->host)
        return false;
    url->authority =
        port == usual ? url->host : arena_printf(arena, "%s:%" PRIu64, url->host, port);
    url->origin = arena_printf(arena, "%s://%s", url->secure ? "https" : "http", url->authority);
    return true;
}

bool url_parse(struct arena *arena, struct bytes text, struct url *url)
{
    text = bytes_until(bytes_trim(text), '#');
    *url = (struct url){.secure = is_secure(text)};
    if (!url_is_http(text))
        return false;
    text = bytes_from(text, bytes_until(text, ':').size + 3);
    struct bytes place = bytes_until(text, '?');
    struct bytes authority = bytes_until(place, '/');
    struct bytes path = bytes_from(place, authority.size);
    url->path = path.size ? escape(arena, without_dots(arena, path)) : "/";
    url->query = escape(arena, bytes_from(text, place.size));
    /* Node.js ends the host at a backslash, and would go to another one. */
    return !bytes_contains(authority, BYTES("\\")) && parse_authority(arena, authority, url);
}

bool url_same_origin(const struct url *a, const struct url *b)
{
    return strcmp(a->origin, b->origin) == 0;
}

const char *url_text(struct arena *arena, const struct url *url)
{
    return arena_printf(arena, "%s%s%s", url->origin, url->path, url->query);
}

const char *url_file_name(struct arena *arena, const struct url *url)
{
    return arena_string(arena, url_decode(arena, bytes_after_last(bytes_str(url->path), '/')));
}

const char *url_redact(struct arena *arena, struct bytes text)
{
    struct url url;
    if (url_parse(arena, text, &url))
        return arena_printf(arena, "%s%s", url.origin, url.path);
    size_t scheme = bytes_find(text, BYTES("://"));
    if (scheme == BYTES_NOT_FOUND)
        return arena_string(arena, text);
    struct bytes start = bytes_first(text, scheme + 3);
    struct bytes rest = bytes_from(text, start.size);
    struct bytes authority = bytes_until(bytes_until(bytes_until(rest, '/'), '#'), '?');
    struct bytes host = bytes_after_last(authority, '@');
    rest = bytes_from(rest, authority.size - host.size);
    /* A password with a slash in it cannot be told from a host and a path, so show neither. */
    bool unclear = bytes_contains(host, BYTES(":")) && bytes_contains(rest, BYTES("@"));
    rest = unclear ? BYTES("...") : bytes_until(rest, '?');
    return arena_printf(arena, "%.*s%.*s", BYTES_ARG(start), BYTES_ARG(rest));
}
