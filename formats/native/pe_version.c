/* The version resource: what a PE file claims about its maker and product. */
#include "formats/base/text.h"
#include "formats/native/pe.h"

enum { RESOURCE_VERSION = 16, ANY_ID = 0, BLOCK_HEADER_SIZE = 6, BLOCK_IS_TEXT = 1 };

#define SUBDIRECTORY 0x80000000U

/* VS_VERSIONINFO is a tree of these. Key and text are UTF-16. */
struct block {
    struct bytes key;
    struct bytes body; /* everything after the key */
    struct bytes children;
};

/* The offset to which a directory's entry for `id` leads, or 0. */
static uint32_t follow(struct reader *reader, struct bytes resources, uint32_t offset, uint32_t id)
{
    struct cursor directory = cursor_at(resources, (uint64_t)offset + 12, false);
    unsigned count = cursor_u16(&directory);
    count += cursor_u16(&directory);
    for (unsigned i = 0; i < count && !directory.failed && reader_spend(reader, 8); i++) {
        uint32_t found = cursor_u32(&directory);
        uint32_t target = cursor_u32(&directory);
        if (id == ANY_ID || found == id)
            return target & ~SUBDIRECTORY;
    }
    return 0;
}

static struct bytes until_wide_nul(struct bytes text)
{
    struct cursor units = cursor_at(text, 0, false);
    size_t size = 0;
    while (cursor_u16(&units))
        size += 2;
    return bytes_first(text, size);
}

static uint64_t aligned(uint64_t size)
{
    return (size + 3) & ~(uint64_t)3;
}

static bool next_block(struct bytes *rest, struct block *block)
{
    struct cursor header = cursor_at(*rest, 0, false);
    uint16_t size = cursor_u16(&header);
    uint64_t value_size = cursor_u16(&header);
    value_size *= cursor_u16(&header) == BLOCK_IS_TEXT ? 2 : 1;
    if (header.failed || size < BLOCK_HEADER_SIZE)
        return false;
    struct bytes all = bytes_first(*rest, size);
    block->key = until_wide_nul(bytes_from(all, BLOCK_HEADER_SIZE));
    block->body = bytes_from(all, aligned(BLOCK_HEADER_SIZE + block->key.size + 2));
    block->children = bytes_from(block->body, aligned(value_size));
    *rest = bytes_from(*rest, aligned(size));
    return true;
}

static struct bytes narrowed(struct arena *arena, struct bytes wide)
{
    struct buffer text = {0};
    text_from_utf16(&text, wide, false);
    struct bytes copy = arena_copy(arena, bytes_trim(buffer_bytes(&text)));
    buffer_free(&text);
    return copy;
}

/* Tools disagree on the unit of a text's size, so its terminator is used instead. */
static void read_strings(struct reader *reader, struct bytes strings)
{
    for (struct block string; next_block(&strings, &string);) {
        struct native_property property = {narrowed(reader->arena, string.key),
                                           narrowed(reader->arena, until_wide_nul(string.body))};
        if (property.name.size && property.value.size)
            *LIST_PUSH(reader->arena, &reader->native->version_info) = property;
    }
}

void pe_read_version(struct pe *pe)
{
    struct reader *reader = pe->reader;
    struct bytes resources = pe_directory(pe, PE_RESOURCES, "the resource table");
    /* The three levels are type, name and language. */
    uint32_t offset = follow(reader, resources, 0, RESOURCE_VERSION);
    for (int level = 1; level < 3 && offset; level++)
        offset = follow(reader, resources, offset, ANY_ID);
    if (!offset)
        return;

    struct cursor entry = cursor_at(resources, offset, false);
    struct bytes info = reader_at(reader, cursor_u32(&entry), "the version resource");
    struct block root;
    if (!next_block(&info, &root) || !reader_spend(reader, root.body.size))
        return;
    for (struct block part, language; next_block(&root.children, &part);)
        if (bytes_is(narrowed(reader->arena, part.key), "StringFileInfo") &&
            next_block(&part.children, &language))
            read_strings(reader, language.children);
}
