/* PE headers and sections, and the directories that tell how a file was built and hardened. */
#include "formats/native/pe.h"

#include <inttypes.h>

enum { DOS_LINK_AT = 0x3c, FILE_HEADER_SIZE = 24, SECTION_HEADER_SIZE = 40, COFF_SYMBOL_SIZE = 18 };
enum { MAGIC_PE32 = 0x10b, MAGIC_PE32_PLUS = 0x20b, CHECKSUM_AT = 64 };
enum { MACHINE_X86 = 0x14c, MACHINE_X86_64 = 0x8664 };
enum { FILE_RELOCATIONS_STRIPPED = 0x1, FILE_DLL = 0x2000, SECTION_EXECUTABLE = 0x20000000 };
enum { SUBSYSTEM_NATIVE = 1, SUBSYSTEM_FIRST_EFI = 10, SUBSYSTEM_LAST_EFI = 13 };
enum {
    DLL_HIGH_ENTROPY = 0x20,
    DLL_DYNAMIC_BASE = 0x40,
    DLL_NX_COMPATIBLE = 0x100,
    DLL_NO_SEH = 0x400,
    DLL_GUARD_CF = 0x4000,
};
enum { DEBUG_ENTRY_SIZE = 28, DEBUG_CODEVIEW = 2, DEBUG_EXTENDED_CHARACTERISTICS = 20 };
enum { EXTENDED_CET_COMPATIBLE = 0x1, GUARD_INSTRUMENTED = 0x100, GUARD_COOKIE_UNUSED = 0x800 };
enum { CLR_FLAGS_AT = 16, CLR_IL_ONLY = 0x1, CLR_NEEDS_32 = 0x2, CLR_PREFERS_32 = 0x20000 };

const char *pe_machine_name(uint16_t machine)
{
    static const struct numbered machines[] = {
        {MACHINE_X86, "x86"},
        {MACHINE_X86_64, "x86_64"},
        {0xaa64, "aarch64"},
        {0xa641, "aarch64"}, /* ARM64EC */
        {0xa64e, "aarch64"}, /* ARM64X */
        {0x1c0, "arm"},
        {0x1c2, "arm"},
        {0x1c4, "arm"},
        {0x200, "ia64"},
        {0x5064, "riscv64"},
        {0x6264, "loongarch64"},
        {0},
    };
    return numbered_name(machines, machine);
}

static uint64_t header_offset(struct bytes data)
{
    struct cursor link = cursor_at(data, DOS_LINK_AT, false);
    return cursor_u32(&link);
}

bool pe_starts(struct bytes data)
{
    return bytes_starts(data, BYTES("MZ")) &&
           bytes_starts(bytes_from(data, header_offset(data)), BYTES("PE\0\0"));
}

struct bytes pe_directory(struct pe *pe, enum pe_directory which, const char *what)
{
    uint32_t address = pe->directories[which].address;
    return address ? reader_at(pe->reader, address, what) : (struct bytes){0};
}

static void read_directories(struct pe *pe, struct cursor header)
{
    struct native_seal *seal = &pe->reader->native->seal;
    uint32_t count = cursor_u32(&header);
    for (unsigned i = 0; i < count && i < PE_DIRECTORIES && header.rest.size >= 8; i++) {
        if (i == PE_CERTIFICATES)
            seal->entry_at = (uint64_t)(header.rest.data - pe->reader->data.data);
        pe->directories[i].address = cursor_u32(&header);
        pe->directories[i].size = cursor_u32(&header);
    }
    /* This one directory holds a file offset, not an address. */
    seal->offset = pe->directories[PE_CERTIFICATES].address;
    seal->size = pe->directories[PE_CERTIFICATES].size;
}

static bool read_optional_header(struct pe *pe, uint64_t offset)
{
    struct reader *reader = pe->reader;
    struct cursor header = cursor_at(reader->data, offset, false);
    uint16_t magic = cursor_u16(&header);
    if (magic != MAGIC_PE32 && magic != MAGIC_PE32_PLUS)
        return reader_fail(reader, "the optional header is neither PE32 nor PE32+");
    pe->word = magic == MAGIC_PE32 ? 4 : 8;
    unsigned linker_major = cursor_u8(&header);
    unsigned linker_minor = cursor_u8(&header);
    cursor_skip(&header, 28 - pe->word); /* sizes, entry, bases */
    pe->image_base = cursor_uint(&header, pe->word);
    cursor_skip(&header, 16); /* alignments, and two versions that the loader ignores */
    unsigned major = cursor_u16(&header);
    unsigned minor = cursor_u16(&header);
    cursor_skip(&header, 8);
    uint32_t headers_size = cursor_u32(&header);
    cursor_skip(&header, 4); /* checksum */
    pe->subsystem = cursor_u16(&header);
    pe->dll_characteristics = cursor_u16(&header);
    cursor_skip(&header, 4 * pe->word + 4); /* stack, heap, loader flags */
    if (header.failed)
        return reader_fail(reader, "the optional header is cut short");

    reader->native->bits = pe->word * 8;
    reader->native->os_min = arena_printf(reader->arena, "%u.%u", major, minor);
    reader->native->seal.checksum_at = offset + CHECKSUM_AT;
    /* Only Microsoft's linker leaves a "Rich" record in the DOS stub. */
    struct bytes stub = bytes_first(reader->data, offset < 1024 ? offset : 1024);
    reader_add_tool(reader, "%s %u.%u",
                    bytes_contains(stub, BYTES("Rich")) ? "MSVC link" : "linker", linker_major,
                    linker_minor);
    reader_map(reader, 0, bytes_first(reader->data, headers_size));
    read_directories(pe, header);
    return true;
}

static void read_section(struct reader *reader, struct cursor header)
{
    struct bytes name = bytes_until(cursor_take(&header, 8), 0);
    uint32_t loaded_size = cursor_u32(&header);
    uint32_t address = cursor_u32(&header);
    uint32_t size = cursor_u32(&header);
    uint32_t offset = cursor_u32(&header);
    cursor_skip(&header, 12);
    if (!offset)
        return;

    struct bytes content;
    if (!reader_claim(reader, offset, size, "a section", &content))
        content = bytes_from(reader->data, offset);
    reader_map(reader, address, content);
    if (cursor_u32(&header) & SECTION_EXECUTABLE)
        reader_mark_code(reader, content);
    if (bytes_is(name, ".dep-v0"))
        reader->auditable = bytes_first(content, loaded_size);
    /* Only Go's linker gives the COFF symbols a section. */
    reader->native->go |= bytes_is(name, ".symtab");
}

/* MinGW leaves symbols and their names after the sections. Tools drop them and keep the offset. */
static void claim_symbols(struct reader *reader, uint64_t offset, uint64_t count)
{
    struct cursor names = cursor_at(reader->data, offset + count * COFF_SYMBOL_SIZE, false);
    uint64_t size = count * COFF_SYMBOL_SIZE + cursor_u32(&names);
    struct bytes table;
    if (offset == reader->end && bytes_slice(reader->data, offset, size, &table))
        reader->end += size;
}

static bool read_headers(struct pe *pe)
{
    struct reader *reader = pe->reader;
    uint64_t offset = header_offset(reader->data);
    struct cursor header = cursor_at(reader->data, offset + 4, false);
    pe->machine = cursor_u16(&header);
    uint64_t section_count = cursor_u16(&header);
    cursor_skip(&header, 4);
    uint32_t symbols = cursor_u32(&header);
    uint32_t symbol_count = cursor_u32(&header);
    uint16_t optional_size = cursor_u16(&header);
    pe->characteristics = cursor_u16(&header);
    if (header.failed || !pe_starts(reader->data))
        return reader_fail(reader, "the PE header is missing or cut short");
    reader->native->arch = pe_machine_name(pe->machine);

    struct bytes sections;
    if (!read_optional_header(pe, offset + FILE_HEADER_SIZE) ||
        !reader_claim(reader, offset + FILE_HEADER_SIZE + optional_size,
                      section_count * SECTION_HEADER_SIZE, "the section table", &sections) ||
        !reader_spend(reader, sections.size))
        return false;
    for (uint64_t i = 0; i < section_count; i++)
        read_section(reader, cursor_at(sections, i * SECTION_HEADER_SIZE, false));
    reader->native->seal.content_end = reader->end;
    claim_symbols(reader, symbols, symbol_count);
    reader_claim(reader, reader->native->seal.offset, reader->native->seal.size, "the signature",
                 &sections);
    return true;
}

/* The GUID and age, as symbol servers spell them. */
static void read_codeview(struct reader *reader, struct cursor record)
{
    if (reader->native->build_id || !bytes_is(cursor_take(&record, 4), "RSDS"))
        return;
    uint32_t first = cursor_u32(&record);
    unsigned second = cursor_u16(&record);
    unsigned third = cursor_u16(&record);
    uint64_t rest = __builtin_bswap64(cursor_u64(&record));
    reader->native->build_id = arena_printf(reader->arena, "%08x%04x%04x%016" PRIx64 "%x", first,
                                            second, third, rest, cursor_u32(&record));
    reader->native->debug_file = bytes_until(record.rest, 0);
}

/* The loader needs nothing here, and stripping tools leave it dangling: a miss is no error. */
static void read_debug(struct pe *pe)
{
    struct bytes all =
        bytes_first(pe_directory(pe, PE_DEBUG, NULL), pe->directories[PE_DEBUG].size);
    struct cursor entries = cursor_at(all, 0, false);
    while (entries.rest.size >= DEBUG_ENTRY_SIZE && reader_spend(pe->reader, DEBUG_ENTRY_SIZE)) {
        cursor_skip(&entries, 12);
        uint32_t type = cursor_u32(&entries);
        uint32_t size = cursor_u32(&entries);
        cursor_skip(&entries, 4);
        struct cursor file = cursor_at(pe->reader->data, cursor_u32(&entries), false);
        struct cursor record = cursor_record(&file, size);
        if (type == DEBUG_CODEVIEW)
            read_codeview(pe->reader, record);
        else if (type == DEBUG_EXTENDED_CHARACTERISTICS)
            pe->shadow_stack = cursor_u32(&record) & EXTENDED_CET_COMPATIBLE;
    }
}

/* Precompiled .NET code for another system has that system's number mixed into its machine. */
static void read_foreign_machine(const struct pe *pe)
{
    static const struct numbered systems[] = {
        {0x7b79, "linux"}, {0x4644, "macos"}, {0xadc4, "freebsd"}, {0x1993, "netbsd"}, {0},
    };
    struct native *native = pe->reader->native;
    for (const struct numbered *system = systems; system->name && !native->arch; system++) {
        native->arch = pe_machine_name((uint16_t)(pe->machine ^ system->number));
        if (native->arch) {
            native->os = system->name;
            native->os_min = NULL;
        }
    }
}

/* True if the file holds no machine code of its own. */
static bool read_clr(struct pe *pe)
{
    struct native *native = pe->reader->native;
    struct cursor header = cursor_at(pe_directory(pe, PE_CLR, "the .NET header"), 0, false);
    native->dotnet = header.rest.size > 0;
    if (!native->dotnet)
        return false;
    cursor_skip(&header, CLR_FLAGS_AT);
    uint32_t flags = cursor_u32(&header);
    bool needs_32 = (flags & (CLR_NEEDS_32 | CLR_PREFERS_32)) == CLR_NEEDS_32;
    if (flags & CLR_IL_ONLY && pe->machine == MACHINE_X86 && !needs_32)
        native->arch = "any";
    read_foreign_machine(pe);
    return flags & CLR_IL_ONLY;
}

/* The structure has grown over the years: fields beyond its own size read as zero. */
static void judge_load_config(struct pe *pe)
{
    struct bytes config = pe_directory(pe, PE_LOAD_CONFIG, "the load configuration");
    struct cursor fields = cursor_at(config, 0, false);
    fields = cursor_at(bytes_first(config, cursor_u32(&fields)), pe->word == 4 ? 60 : 88, false);
    bool cookie = cursor_uint(&fields, pe->word) != 0;
    bool handlers = cursor_uint(&fields, pe->word) != 0;
    cursor_skip(&fields, 5 * pe->word);
    uint32_t guard = cursor_u32(&fields);

    reader_protect(pe->reader, "cfg",
                   answer_of(pe->dll_characteristics & DLL_GUARD_CF && guard & GUARD_INSTRUMENTED));
    /* Compilers other than Microsoft's keep their canary without declaring it. */
    reader_protect(pe->reader, "canary",
                   cookie ? answer_of(!(guard & GUARD_COOKIE_UNUSED)) : ANSWER_UNKNOWN);
    if (pe->machine == MACHINE_X86)
        reader_protect(pe->reader, "safeseh",
                       answer_of(handlers || pe->dll_characteristics & DLL_NO_SEH));
}

static void judge_hardening(struct pe *pe, bool managed)
{
    struct reader *reader = pe->reader;
    bool movable = pe->dll_characteristics & DLL_DYNAMIC_BASE &&
                   !(pe->characteristics & FILE_RELOCATIONS_STRIPPED);
    reader_protect(reader, "aslr", answer_of(movable));
    if (pe->word == 8)
        reader_protect(reader, "high_entropy",
                       answer_of(movable && pe->dll_characteristics & DLL_HIGH_ENTROPY));
    reader_protect(reader, "nx", answer_of(pe->dll_characteristics & DLL_NX_COMPATIBLE));
    if (managed || !reader->code.count) {
        reader_protect(reader, "cfg", ANSWER_NOT_APPLICABLE);
        reader_protect(reader, "canary", ANSWER_NOT_APPLICABLE);
        return;
    }
    judge_load_config(pe);
    if (pe->machine == MACHINE_X86 || pe->machine == MACHINE_X86_64)
        reader_protect(reader, "cet", answer_of(pe->shadow_stack));
}

void pe_read(struct reader *reader)
{
    struct native *native = reader->native;
    struct pe pe = {reader};
    native->os = "windows";
    if (!read_headers(&pe))
        return;
    native->kind = pe.characteristics & FILE_DLL      ? NATIVE_LIBRARY
                   : pe.subsystem == SUBSYSTEM_NATIVE ? NATIVE_DRIVER
                                                      : NATIVE_PROGRAM;
    if (pe.subsystem >= SUBSYSTEM_FIRST_EFI && pe.subsystem <= SUBSYSTEM_LAST_EFI) {
        native->os = "uefi";
        native->os_min = NULL;
    }
    pe_read_symbols(&pe);
    pe_read_version(&pe);
    read_debug(&pe);
    judge_hardening(&pe, read_clr(&pe));
}
