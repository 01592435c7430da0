/* WebAssembly modules. A component is only framed here: its modules show as embedded ones. */
#include "formats/native/reader.h"

enum { VERSION_MODULE = 1, LAYER_COMPONENT = 1 };
enum { SECTION_CUSTOM = 0, SECTION_IMPORTS = 2, SECTION_MEMORIES = 5, SECTION_EXPORTS = 7 };
enum { SECTION_CODE = 10 };
enum { ITEM_FUNCTION, ITEM_TABLE, ITEM_MEMORY, ITEM_GLOBAL, ITEM_TAG };
enum { LIMITS_HAVE_MAXIMUM = 0x1, LIMITS_ARE_64 = 0x4, LIMITS_HAVE_PAGE_SIZE = 0x8 };
enum { TYPE_NULLABLE_REFERENCE = 0x63, TYPE_REFERENCE = 0x64 };

static struct bytes take_name(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_uleb128(cursor));
}

static void skip_type(struct cursor *cursor)
{
    uint8_t type = cursor_u8(cursor);
    if (type == TYPE_NULLABLE_REFERENCE || type == TYPE_REFERENCE)
        cursor_uleb128(cursor);
}

static uint8_t take_limits(struct cursor *cursor)
{
    uint8_t flags = cursor_u8(cursor);
    cursor_uleb128(cursor);
    if (flags & LIMITS_HAVE_MAXIMUM)
        cursor_uleb128(cursor);
    if (flags & LIMITS_HAVE_PAGE_SIZE)
        cursor_uleb128(cursor);
    return flags;
}

static void read_memory(struct reader *reader, struct cursor *section)
{
    if (take_limits(section) & LIMITS_ARE_64) {
        reader->native->arch = "wasm64";
        reader->native->bits = 64;
    }
}

static void read_import(struct reader *reader, struct cursor *section)
{
    struct bytes module = take_name(section);
    reader_add(reader, &reader->native->libraries, module);
    reader_add(reader, &reader->native->imports, take_name(section));
    if (bytes_starts(module, BYTES("wasi")))
        reader->native->os = "wasi";

    switch (cursor_u8(section)) {
    case ITEM_FUNCTION:
        cursor_uleb128(section);
        break;
    case ITEM_TABLE:
        skip_type(section);
        take_limits(section);
        break;
    case ITEM_MEMORY:
        read_memory(reader, section);
        break;
    case ITEM_GLOBAL:
        skip_type(section);
        cursor_skip(section, 1);
        break;
    case ITEM_TAG:
        cursor_skip(section, 1);
        cursor_uleb128(section);
        break;
    default:
        section->failed = true;
    }
}

static void read_export(struct reader *reader, struct cursor *section)
{
    reader_add(reader, &reader->native->exports, take_name(section));
    cursor_skip(section, 1);
    cursor_uleb128(section);
}

static void read_producer(struct reader *reader, struct cursor *section)
{
    struct bytes name = take_name(section);
    struct bytes version = take_name(section);
    reader->native->go |= bytes_is(name, "Go");
    reader_add_tool(reader, "%.*s %.*s", BYTES_ARG(name), BYTES_ARG(version));
}

static void read_each(struct reader *reader, struct cursor *section,
                      void (*read)(struct reader *, struct cursor *))
{
    for (uint64_t count = cursor_uleb128(section); count && !section->failed; count--)
        read(reader, section);
}

static void read_producer_field(struct reader *reader, struct cursor *section)
{
    take_name(section);
    read_each(reader, section, read_producer);
}

/* By the specification, damage inside a custom section does not make a module invalid. */
static void read_custom(struct reader *reader, struct bytes name, struct cursor content)
{
    if (bytes_is(name, "producers") && reader_spend(reader, content.rest.size))
        read_each(reader, &content, read_producer_field);
    else if (bytes_is(name, "build_id"))
        reader_set_build_id(reader, take_name(&content));
    else if (bytes_is(name, ".dep-v0"))
        reader->auditable = content.rest;
    else if (bytes_is(name, "linking"))
        reader->native->kind = NATIVE_OBJECT;
}

static void read_section(struct reader *reader, uint8_t id, struct cursor *section)
{
    if (id == SECTION_CUSTOM) {
        struct bytes name = take_name(section);
        read_custom(reader, name, *section);
    } else if (id == SECTION_CODE) {
        reader_mark_code(reader, section->rest);
    } else if (id == SECTION_IMPORTS && reader_spend(reader, section->rest.size)) {
        read_each(reader, section, read_import);
    } else if (id == SECTION_EXPORTS && reader_spend(reader, section->rest.size)) {
        read_each(reader, section, read_export);
    } else if (id == SECTION_MEMORIES && reader_spend(reader, section->rest.size)) {
        read_each(reader, section, read_memory);
    }
}

/* Sections other than custom ones come once each, in an order that is not that of their ids. */
static bool comes_next(uint8_t id, unsigned *last_rank)
{
    static const uint8_t ranks[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 12, 13, 11, 6};
    if (id == SECTION_CUSTOM)
        return true;
    if (id >= sizeof ranks || ranks[id] <= *last_rank)
        return false;
    *last_rank = ranks[id];
    return true;
}

/* A module does not state its size: an embedded one ends where no valid section follows. */
static void read_sections(struct reader *reader, struct cursor file, bool component)
{
    unsigned last_rank = 0;
    while (file.rest.size && reader_spend(reader, 2)) {
        uint8_t id = cursor_u8(&file);
        struct cursor section = cursor_record(&file, cursor_uleb128(&file));
        if (!component && !section.failed) {
            section.failed = !comes_next(id, &last_rank);
            if (!section.failed)
                read_section(reader, id, &section);
        }
        if (section.failed) {
            if (!reader->embedded)
                reader_fail(reader, "a section with id %u is damaged or out of order", id);
            return;
        }
        reader->end = reader->data.size - file.rest.size;
    }
}

void wasm_read(struct reader *reader)
{
    struct native *native = reader->native;
    struct cursor file = cursor_at(reader->data, 4, false);
    uint16_t version = cursor_u16(&file);
    uint16_t layer = cursor_u16(&file);
    bool component = layer == LAYER_COMPONENT;
    if (file.failed || (!component && (layer || version != VERSION_MODULE))) {
        reader_fail(reader, "the WebAssembly header is cut short or of an unknown version");
        return;
    }
    native->os = "wasm";
    native->arch = "wasm32";
    native->bits = 32;
    native->kind = component ? NATIVE_OTHER : NATIVE_MODULE;
    read_sections(reader, file, component);
}
