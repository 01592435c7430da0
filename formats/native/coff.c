/* The members of a Windows library: COFF objects, plain or big, and import stubs. */
#include "formats/native/pe.h"

enum { CLASS_EXTERNAL = 2, STUB_NAMES_AT = 20, BIG_SYMBOLS_AT = 48, PLAIN_SYMBOLS_AT = 8 };

static void read_stub(struct reader *reader)
{
    struct bytes symbol = reader_string(reader, reader->data, STUB_NAMES_AT);
    reader->native->kind = NATIVE_IMPORT_LIBRARY;
    reader_add(reader, &reader->native->exports, symbol);
    reader_add(reader, &reader->native->libraries,
               reader_string(reader, reader->data, STUB_NAMES_AT + symbol.size + 1));
}

static struct bytes symbol_name(struct reader *reader, struct bytes field, struct bytes strings)
{
    struct cursor reference = cursor_at(field, 0, false);
    return cursor_u32(&reference) ? bytes_until(field, 0)
                                  : reader_string(reader, strings, cursor_u32(&reference));
}

static void read_symbols(struct reader *reader, bool big)
{
    struct cursor header = cursor_at(reader->data, big ? BIG_SYMBOLS_AT : PLAIN_SYMBOLS_AT, false);
    struct cursor file = cursor_at(reader->data, cursor_u32(&header), false);
    uint64_t symbol_size = big ? 20 : 18;
    struct cursor table = cursor_record(&file, cursor_u32(&header) * symbol_size);
    if (table.failed)
        reader_fail(reader, "the symbol table runs past the end of the file");
    while (table.rest.size) {
        struct bytes field = cursor_take(&table, 8);
        bool defined = cursor_u32(&table) != 0; /* a common symbol has a size and no section */
        defined |= cursor_uint(&table, big ? 4 : 2) != 0;
        cursor_skip(&table, 2);
        if (cursor_u8(&table) == CLASS_EXTERNAL)
            reader_add(reader, defined ? &reader->native->exports : &reader->native->imports,
                       symbol_name(reader, field, file.rest));
        cursor_skip(&table, cursor_u8(&table) * symbol_size);
    }
}

bool coff_read(struct reader *reader)
{
    struct native *native = reader->native;
    bool extended = bytes_starts(reader->data, BYTES("\0\0\xff\xff"));
    struct cursor header = cursor_at(reader->data, extended ? 4 : 0, false);
    uint16_t version = extended ? cursor_u16(&header) : 0;
    native->arch = pe_machine_name(cursor_u16(&header));
    if (!native->arch)
        return false;
    native->os = "windows";
    native->bits = strstr(native->arch, "64") ? 64 : 32;
    native->kind = NATIVE_OBJECT;
    /* Version 1 is compiler bytecode, whose symbols only the library's index shows. */
    if (extended && version == 0)
        read_stub(reader);
    else if (!extended || version >= 2)
        read_symbols(reader, extended);
    return true;
}
