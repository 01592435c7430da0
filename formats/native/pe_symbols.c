/* A PE file's imports, delay imports and exports. */
#include "formats/native/pe.h"

enum { IMPORT_SIZE = 20, DELAY_IMPORT_SIZE = 32, DELAY_USES_OFFSETS = 0x1, HINT_SIZE = 2 };

static struct bytes name_at(struct pe *pe, uint64_t address, uint64_t skipped)
{
    return reader_string(pe->reader, reader_at(pe->reader, address, "a name"), skipped);
}

static void add_ordinal(struct reader *reader, struct bytes library, uint16_t ordinal)
{
    if (reader_spend(reader, library.size))
        reader_add(reader, &reader->native->ordinal_imports,
                   bytes_str(arena_printf(reader->arena, "%.*s#%u", BYTES_ARG(library), ordinal)));
}

/* `base` is subtracted from each entry that names a symbol. */
static void read_thunks(struct pe *pe, struct bytes library, uint64_t address, uint64_t base)
{
    struct reader *reader = pe->reader;
    struct cursor thunks = cursor_at(reader_at(reader, address, "an import list"), 0, false);
    for (uint64_t thunk; (thunk = cursor_uint(&thunks, pe->word)) && reader_spend(reader, 1);) {
        if (thunk >> (pe->word * 8 - 1))
            add_ordinal(reader, library, (uint16_t)thunk);
        else
            reader_add(reader, &reader->native->imports, name_at(pe, thunk - base, HINT_SIZE));
    }
}

static void read_imports(struct pe *pe)
{
    struct cursor table = cursor_at(pe_directory(pe, PE_IMPORTS, "the import table"), 0, false);
    while (reader_spend(pe->reader, IMPORT_SIZE)) {
        uint32_t lookups = cursor_u32(&table);
        cursor_skip(&table, 8);
        uint32_t name = cursor_u32(&table);
        uint32_t slots = cursor_u32(&table);
        if (!name || !slots)
            return;
        struct bytes library = name_at(pe, name, 0);
        reader_add(pe->reader, &pe->reader->native->libraries, library);
        read_thunks(pe, library, lookups ? lookups : slots, 0);
    }
}

static void read_delay_imports(struct pe *pe)
{
    struct native *native = pe->reader->native;
    struct cursor table =
        cursor_at(pe_directory(pe, PE_DELAY_IMPORTS, "the delay import table"), 0, false);
    while (reader_spend(pe->reader, DELAY_IMPORT_SIZE)) {
        struct cursor entry = cursor_record(&table, DELAY_IMPORT_SIZE);
        /* The oldest linkers wrote whole addresses here. */
        bool relative = cursor_u32(&entry) & DELAY_USES_OFFSETS || pe->word == 8;
        uint64_t base = relative ? 0 : pe->image_base;
        uint32_t name = cursor_u32(&entry);
        if (!name)
            return;
        cursor_skip(&entry, 8);
        struct bytes library = name_at(pe, name - base, 0);
        reader_add(pe->reader, &native->libraries, library);
        reader_add(pe->reader, &native->delayed, library);
        read_thunks(pe, library, cursor_u32(&entry) - base, base);
    }
}

static void read_exports(struct pe *pe)
{
    struct reader *reader = pe->reader;
    struct bytes directory = pe_directory(pe, PE_EXPORTS, "the export table");
    struct cursor header = cursor_at(directory, 12, false);
    uint32_t own_name = cursor_u32(&header);
    cursor_skip(&header, 8);
    uint32_t count = cursor_u32(&header);
    cursor_skip(&header, 4);
    uint32_t address = cursor_u32(&header);
    if (directory.size && header.failed)
        reader_fail(reader, "the export table is cut short");
    if (own_name)
        reader->native->name = name_at(pe, own_name, 0);
    if (!count)
        return;

    struct cursor names = cursor_at(reader_at(reader, address, "the export names"), 0, false);
    if (count > names.rest.size / 4) {
        reader_fail(reader, "the export names run past the end of their section");
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!reader_add(reader, &reader->native->exports, name_at(pe, cursor_u32(&names), 0)))
            return;
}

void pe_read_symbols(struct pe *pe)
{
    read_imports(pe);
    read_delay_imports(pe);
    read_exports(pe);
}
