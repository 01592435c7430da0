#include "formats/sbom/purl.h"

struct bytes purl_decode(struct arena *arena, struct bytes text)
{
    if (bytes_until(text, '%').size == text.size)
        return text;
    uint8_t *out = arena_alloc(arena, text.size, 1);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        struct bytes digits;
        uint64_t byte;
        bool escape = text.data[i] == '%' && bytes_slice(text, i + 1, 2, &digits) &&
                      bytes_to_number(digits, 16, &byte);
        out[size++] = escape ? (uint8_t)byte : text.data[i];
        i += escape ? 2 : 0;
    }
    return bytes_of(out, size);
}

struct purl purl_parse(struct arena *arena, struct bytes text)
{
    struct purl purl = {0};
    text = bytes_until(bytes_until(text, '#'), '?');
    if (!bytes_consume(&text, BYTES("pkg:")) || !bytes_split(&text, '/', &purl.type))
        return purl;
    struct bytes version = bytes_after_last(text, '@');
    if (version.size + 1 < text.size) {
        purl.version = purl_decode(arena, version);
        text.size -= version.size + 1;
    }
    purl.name = purl_decode(arena, text);
    return purl;
}
