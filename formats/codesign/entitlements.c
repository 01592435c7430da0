/* The names of the entitlements that a Mach-O signature grants. One set to false grants nothing. */
#include "formats/codesign/cms.h"

enum { TAG_ENTITLEMENTS = 0x70 };

static void read_xml(struct arena *arena, struct bytes xml, native_names *granted)
{
    for (size_t at; (at = bytes_find(xml, BYTES("<key>"))) != BYTES_NOT_FOUND;) {
        xml = bytes_from(xml, at + strlen("<key>"));
        struct bytes key = bytes_until(xml, '<');
        struct bytes after = bytes_from(xml, key.size);
        if (bytes_consume(&after, BYTES("</key>")) &&
            !bytes_starts(bytes_from(after, bytes_until(after, '<').size), BYTES("<false")))
            *LIST_PUSH(arena, granted) = bytes_trim(key);
    }
}

/* The first version was a bare SET; later ones wrap a version number and a dictionary. */
static void read_der(struct arena *arena, struct bytes encoded, native_names *granted)
{
    struct der outer = der_next(&encoded);
    struct bytes pairs = outer.content;
    if (outer.tag == TAG_ENTITLEMENTS) {
        der_take(&pairs, DER_INTEGER);
        pairs = der_next(&pairs).content;
    }
    for (struct der pair; (pair = der_take(&pairs, DER_SEQUENCE)).tag;) {
        struct bytes key = der_take(&pair.content, DER_UTF8).content;
        if (key.size && !bytes_equal(der_inside(pair.content, DER_BOOLEAN), BYTES("\0")))
            *LIST_PUSH(arena, granted) = key;
    }
}

void entitlements_read(struct arena *arena, struct bytes blob, native_names *granted)
{
    if (blob.size && (blob.data[0] == TAG_ENTITLEMENTS || blob.data[0] == DER_SET))
        read_der(arena, blob, granted);
    else
        read_xml(arena, blob, granted);
}
