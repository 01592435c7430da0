/*
 * A Mach-O file's imports and exports. dyld ignores the symbol table when there are bind opcodes,
 * chained fixups or an export trie, so those are read too.
 */
#include "formats/base/buffer.h"
#include "formats/native/macho.h"

enum { SYMBOL_DEBUG = 0xe0, SYMBOL_PRIVATE = 0x10, SYMBOL_TYPE = 0x0e, SYMBOL_EXTERNAL = 0x01 };
enum { TYPE_UNDEFINED = 0x0, TYPE_PREBOUND = 0xc };
enum { BIND_SET_SYMBOL = 0x4, BIND_THREADED = 0xd };
enum { IMPORTS_PLAIN = 1, IMPORTS_WITH_ADDEND = 2, IMPORTS_WIDE = 3 };

struct trie_step {
    struct cursor edges;
    unsigned edges_left;
    size_t name_size;
};

static void read_symbol_table(struct reader *reader, const struct macho_tables *tables)
{
    struct native *native = reader->native;
    struct cursor table = cursor_at(tables->symbols, 0, native->big_endian);
    while (table.rest.size && reader_spend(reader, 8)) {
        uint32_t name = cursor_u32(&table);
        uint8_t flags = cursor_u8(&table);
        cursor_skip(&table, 3);
        bool common = cursor_uint(&table, native->bits / 8) != 0;
        unsigned type = flags & SYMBOL_TYPE;
        if (flags & SYMBOL_DEBUG || !(flags & SYMBOL_EXTERNAL))
            continue;
        if ((type == TYPE_UNDEFINED && !common) || type == TYPE_PREBOUND)
            reader_add(reader, &native->imports, reader_string(reader, tables->strings, name));
        else if (!tables->export_trie.size &&
                 (native->kind == NATIVE_OBJECT || !(flags & SYMBOL_PRIVATE)))
            reader_add(reader, &native->exports, reader_string(reader, tables->strings, name));
    }
}

/* Notes the symbol that ends at this node, if one does, and gives the node's edges. */
static struct trie_step enter_node(struct reader *reader, struct bytes trie, uint64_t offset,
                                   struct bytes name)
{
    struct cursor node = cursor_at(trie, offset, false);
    if (cursor_take(&node, cursor_uleb128(&node)).size && reader_spend(reader, name.size))
        reader_add(reader, &reader->native->exports, arena_copy(reader->arena, name));
    unsigned count = cursor_u8(&node);
    return (struct trie_step){node, count, name.size};
}

static void read_export_trie(struct reader *reader, struct bytes trie)
{
    LIST_OF(struct trie_step) path = {0};
    struct buffer name = {0};
    *LIST_PUSH(reader->arena, &path) = enter_node(reader, trie, 0, BYTES(""));
    /* In a tree each edge is walked once, so together they cannot be longer than the trie. */
    uint64_t walked = 0;
    for (size_t depth = 1; depth;) {
        struct trie_step *step = &path.items[depth - 1];
        if (step->edges.failed || walked > trie.size) {
            reader_fail(reader, "the export trie is cut short or has a cycle");
            break;
        }
        if (!step->edges_left--) {
            depth--;
            continue;
        }
        struct bytes label = cursor_string(&step->edges);
        uint64_t child = cursor_uleb128(&step->edges);
        walked += label.size + 2;
        if (!reader_spend(reader, label.size + sizeof *step))
            break;
        if (step->edges.failed)
            continue;
        name.size = step->name_size;
        buffer_add(&name, label);
        if (depth == path.count)
            LIST_PUSH(reader->arena, &path);
        path.items[depth++] = enter_node(reader, trie, child, buffer_bytes(&name));
    }
    buffer_free(&name);
}

/* A file also binds its own weak definitions, and those are no imports. */
static void add_bound(struct reader *reader, struct bytes name)
{
    if (!names_have(&reader->native->exports, name))
        reader_add(reader, &reader->native->imports, name);
}

static void read_binds(struct reader *reader, struct bytes opcodes)
{
    /* How many LEB128 numbers follow each opcode. */
    static const uint8_t operands[] = {0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 2, 0};
    struct cursor stream = cursor_at(opcodes, 0, false);
    if (!reader_spend(reader, opcodes.size))
        return;
    while (stream.rest.size && !stream.failed) {
        uint8_t byte = cursor_u8(&stream);
        unsigned opcode = byte >> 4;
        if (opcode >= sizeof operands) {
            stream.failed = true;
            break;
        }
        if (opcode == BIND_SET_SYMBOL)
            add_bound(reader, cursor_string(&stream));
        for (unsigned i = byte == BIND_THREADED << 4 ? 1 : operands[opcode]; i; i--)
            cursor_uleb128(&stream);
    }
    if (stream.failed)
        reader_fail(reader, "the bind opcodes are damaged");
}

static void read_chained_imports(struct reader *reader, struct bytes fixups)
{
    struct cursor header = cursor_at(fixups, 8, false);
    struct cursor imports = cursor_at(fixups, cursor_u32(&header), false);
    struct bytes names = bytes_from(fixups, cursor_u32(&header));
    uint32_t count = cursor_u32(&header);
    uint32_t format = cursor_u32(&header);
    bool compressed = cursor_u32(&header) != 0;
    uint64_t entry_size = format == IMPORTS_WIDE ? 16 : format == IMPORTS_WITH_ADDEND ? 8 : 4;
    if (header.failed || compressed || format < IMPORTS_PLAIN || format > IMPORTS_WIDE ||
        count > imports.rest.size / entry_size) {
        reader_fail(reader, "the chained fixups are damaged or of an unknown form");
        return;
    }
    for (uint32_t i = 0; i < count && reader_spend(reader, entry_size); i++) {
        struct cursor entry = cursor_record(&imports, entry_size);
        uint64_t name = format == IMPORTS_WIDE ? cursor_u64(&entry) >> 32 : cursor_u32(&entry) >> 9;
        add_bound(reader, reader_string(reader, names, name));
    }
}

void macho_read_symbols(struct reader *reader, const struct macho_tables *tables)
{
    read_symbol_table(reader, tables);
    if (tables->export_trie.size)
        read_export_trie(reader, tables->export_trie);
    names_sort(&reader->native->exports);
    for (size_t i = 0; i < 3; i++)
        read_binds(reader, tables->binds[i]);
    if (tables->chained_fixups.size)
        read_chained_imports(reader, tables->chained_fixups);
}
