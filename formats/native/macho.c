/* Mach-O headers and load commands, and the table of a universal file. */
#include "formats/native/macho.h"

#define MAGIC_32 0xfeedfaceU
#define MAGIC_64 0xfeedfacfU
#define UNIVERSAL_32 0xcafebabeU
#define UNIVERSAL_64 0xcafebabfU
#define REQUIRED_BY_DYLD 0x80000000U
#define SECTION_ONLY_CODE 0x80000000U

enum { FILE_OBJECT = 1, FILE_PROGRAM = 2, FILE_LIBRARY = 6, FILE_BUNDLE = 8 };
enum { FILE_DEBUG_INFO = 10, FILE_KERNEL_EXTENSION = 11 };
enum { FLAG_EXECUTABLE_STACK = 0x20000, FLAG_PIE = 0x200000 };
enum { CPU_ARM64 = 0x100000c, SUBTYPE_MASK = 0xffffff, SUBTYPE_ARM64E = 2 };

/* Without REQUIRED_BY_DYLD. */
enum load_command {
    LOAD_SEGMENT = 0x1,
    LOAD_SYMBOLS = 0x2,
    LOAD_LIBRARY = 0xc,
    LOAD_OWN_NAME = 0xd,
    LOAD_INTERPRETER = 0xe,
    LOAD_WEAK_LIBRARY = 0x18,
    LOAD_SEGMENT_64 = 0x19,
    LOAD_UUID = 0x1b,
    LOAD_SEARCH_PATH = 0x1c,
    LOAD_SIGNATURE = 0x1d,
    LOAD_REEXPORTED_LIBRARY = 0x1f,
    LOAD_LAZY_LIBRARY = 0x20,
    LOAD_DYLD_INFO = 0x22,
    LOAD_UPWARD_LIBRARY = 0x23,
    LOAD_BUILD_VERSION = 0x32,
    LOAD_EXPORT_TRIE = 0x33,
    LOAD_CHAINED_FIXUPS = 0x34,
};

static const struct numbered processors[] = {
    {7, "x86"},           {0x1000007, "x86_64"},   {12, "arm"}, {CPU_ARM64, "aarch64"}, {18, "ppc"},
    {0x1000012, "ppc64"}, {0x200000c, "arm64_32"}, {0},
};

static const struct numbered platforms[] = {
    {1, "macos"},
    {2, "ios"},
    {3, "tvos"},
    {4, "watchos"},
    {5, "bridgeos"},
    {6, "maccatalyst"},
    {7, "ios-simulator"},
    {8, "tvos-simulator"},
    {9, "watchos-simulator"},
    {10, "driverkit"},
    {11, "visionos"},
    {12, "visionos-simulator"},
    {0},
};

/* Before LOAD_BUILD_VERSION, each system had a command of its own. */
static const struct numbered minimum_commands[] = {
    {0x24, "macos"}, {0x25, "ios"}, {0x2f, "tvos"}, {0x30, "watchos"}, {0},
};

static const struct numbered tools[] = {{1, "clang"}, {2, "swift"}, {3, "ld"}, {4, "lld"}, {0}};

static const char *version_text(struct arena *arena, uint32_t version)
{
    unsigned major = version >> 16;
    unsigned minor = version >> 8 & 0xff;
    return version & 0xff ? arena_printf(arena, "%u.%u.%u", major, minor, version & 0xff)
                          : arena_printf(arena, "%u.%u", major, minor);
}

static void read_section(struct reader *reader, struct cursor section, unsigned word)
{
    struct bytes name = bytes_until(cursor_take(&section, 16), 0);
    cursor_skip(&section, 16 + word);
    uint64_t size = cursor_uint(&section, word);
    uint32_t offset = cursor_u32(&section);
    cursor_skip(&section, 12);
    struct bytes content;
    if (!offset || !bytes_slice(reader->data, offset, size, &content))
        return;
    if (cursor_u32(&section) & SECTION_ONLY_CODE)
        reader_mark_code(reader, content);
    if (bytes_is(name, ".dep-v0"))
        reader->auditable = content;
    reader->native->go |= bytes_is(name, "__gopclntab");
}

static void read_segment(struct reader *reader, struct cursor *command, unsigned word)
{
    struct bytes name = bytes_until(cursor_take(command, 16), 0);
    uint64_t address = cursor_uint(command, word);
    cursor_skip(command, word);
    uint64_t offset = cursor_uint(command, word);
    uint64_t size = cursor_uint(command, word);
    cursor_skip(command, 8);
    uint32_t count = cursor_u32(command);
    cursor_skip(command, 4);

    struct bytes content;
    if (reader_claim(reader, offset, size, "a segment", &content))
        reader_map(reader, address, content);
    /* The signature is part of the segment of link tables, which has no sections. */
    struct native_seal *seal = &reader->native->seal;
    if (content.size && (count || !bytes_is(name, "__LINKEDIT")) &&
        offset + size > seal->content_end)
        seal->content_end = offset + size;
    for (uint32_t i = 0; i < count && !command->failed; i++)
        read_section(reader, cursor_record(command, word == 8 ? 80 : 68), word);
}

/* A file built for two platforms names its main one first. */
static void set_system(struct reader *reader, const char *os, uint32_t minimum)
{
    if (reader->native->os_min)
        return;
    reader->native->os = os;
    reader->native->os_min = version_text(reader->arena, minimum);
}

static void read_build_version(struct reader *reader, struct cursor *command)
{
    const char *os = numbered_name(platforms, cursor_u32(command));
    set_system(reader, os, cursor_u32(command));
    cursor_skip(command, 4);
    for (uint32_t count = cursor_u32(command); count && !command->failed; count--) {
        const char *tool = numbered_name(tools, cursor_u32(command));
        uint32_t version = cursor_u32(command);
        if (tool)
            reader_add_tool(reader, "%s %s", tool, version_text(reader->arena, version));
    }
}

/* The offset counts from the command's start, eight bytes before `command`. */
static struct bytes take_name(struct reader *reader, struct cursor *command)
{
    struct bytes body = command->rest;
    return reader_string(reader, body, (uint64_t)cursor_u32(command) - 8);
}

static struct bytes take_table(struct reader *reader, struct cursor *command, unsigned entry_size)
{
    uint32_t offset = cursor_u32(command);
    struct bytes table;
    reader_claim(reader, offset, (uint64_t)cursor_u32(command) * entry_size, "a link table",
                 &table);
    return table;
}

static void read_table_command(struct reader *reader, struct macho_tables *tables, uint32_t type,
                               struct cursor *command)
{
    struct native *native = reader->native;
    if (type == LOAD_SYMBOLS) {
        tables->symbols = take_table(reader, command, 8 + native->bits / 8);
        tables->strings = take_table(reader, command, 1);
    } else if (type == LOAD_DYLD_INFO) {
        cursor_skip(command, 8);
        for (size_t i = 0; i < 3; i++)
            tables->binds[i] = take_table(reader, command, 1);
        tables->export_trie = take_table(reader, command, 1);
    } else if (type == LOAD_EXPORT_TRIE) {
        tables->export_trie = take_table(reader, command, 1);
    } else if (type == LOAD_CHAINED_FIXUPS) {
        tables->chained_fixups = take_table(reader, command, 1);
    } else if (type == LOAD_SIGNATURE) {
        struct cursor place = *command;
        native->seal.offset = cursor_u32(&place);
        native->seal.size = cursor_u32(&place);
        take_table(reader, command, 1);
    }
}

static void read_command(struct reader *reader, struct macho_tables *tables, uint32_t type,
                         struct cursor *command)
{
    struct native *native = reader->native;
    switch (type) {
    case LOAD_SEGMENT:
    case LOAD_SEGMENT_64:
        read_segment(reader, command, type == LOAD_SEGMENT ? 4 : 8);
        break;
    case LOAD_LIBRARY:
    case LOAD_WEAK_LIBRARY:
    case LOAD_REEXPORTED_LIBRARY:
    case LOAD_LAZY_LIBRARY:
    case LOAD_UPWARD_LIBRARY:
        reader_add(reader, &native->libraries, take_name(reader, command));
        break;
    case LOAD_SEARCH_PATH:
        reader_add(reader, &native->search_paths, take_name(reader, command));
        break;
    case LOAD_OWN_NAME:
        native->name = take_name(reader, command);
        break;
    case LOAD_INTERPRETER:
        native->interpreter = take_name(reader, command);
        break;
    case LOAD_UUID:
        reader_set_build_id(reader, cursor_take(command, 16));
        break;
    case LOAD_BUILD_VERSION:
        read_build_version(reader, command);
        break;
    default:
        if (numbered_name(minimum_commands, type))
            set_system(reader, numbered_name(minimum_commands, type), cursor_u32(command));
        else
            read_table_command(reader, tables, type, command);
    }
}

static void read_commands(struct reader *reader, struct cursor commands, uint32_t count)
{
    struct macho_tables tables = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t type = cursor_u32(&commands) & ~REQUIRED_BY_DYLD;
        struct cursor command = cursor_record(&commands, (uint64_t)cursor_u32(&commands) - 8);
        if (!command.failed)
            read_command(reader, &tables, type, &command);
        if (command.failed)
            reader_fail(reader, "load command %u is cut short", i);
        if (commands.failed)
            break;
    }
    macho_read_symbols(reader, &tables);
}

/* Damage before the command must not make a signed file pass for one that never was. */
static void recover_signature(struct reader *reader)
{
    enum { FARTHEST = 64 * 1024, COMMAND_SIZE = 16 };
    struct native *native = reader->native;
    struct bytes head = bytes_first(reader->data, FARTHEST);
    for (size_t at = 0; at < head.size; at += 4) {
        struct cursor command = cursor_at(head, at, native->big_endian);
        uint32_t type = cursor_u32(&command);
        if (type != LOAD_SIGNATURE || cursor_u32(&command) != COMMAND_SIZE)
            continue;
        uint32_t offset = cursor_u32(&command);
        if (bytes_starts(bytes_from(reader->data, offset), BYTES("\xfa\xde\x0c\xc0"))) {
            native->seal.offset = offset;
            native->seal.size = cursor_u32(&command);
            return;
        }
    }
}

static enum native_kind kind_from(uint32_t type)
{
    switch (type) {
    case FILE_OBJECT:
        return NATIVE_OBJECT;
    case FILE_PROGRAM:
        return NATIVE_PROGRAM;
    case FILE_LIBRARY:
    case FILE_BUNDLE:
        return NATIVE_LIBRARY;
    case FILE_DEBUG_INFO:
        return NATIVE_DEBUG_INFO;
    case FILE_KERNEL_EXTENSION:
        return NATIVE_DRIVER;
    default:
        return NATIVE_OTHER;
    }
}

void macho_read(struct reader *reader)
{
    struct native *native = reader->native;
    native->big_endian = bytes_starts(reader->data, BYTES("\xfe\xed"));
    struct cursor header = cursor_at(reader->data, 0, native->big_endian);
    uint32_t magic = cursor_u32(&header);
    uint32_t processor = cursor_u32(&header);
    uint32_t subtype = cursor_u32(&header) & SUBTYPE_MASK;
    uint32_t type = cursor_u32(&header);
    uint32_t count = cursor_u32(&header);
    uint32_t size = cursor_u32(&header);
    uint32_t flags = cursor_u32(&header);
    if (header.failed || (magic != MAGIC_32 && magic != MAGIC_64)) {
        reader_fail(reader, "the Mach-O header is missing or cut short");
        return;
    }
    native->bits = magic == MAGIC_64 ? 64 : 32;
    native->arch = numbered_name(processors, processor);
    native->os = "macos";
    native->kind = kind_from(type);

    struct bytes commands;
    if (reader_claim(reader, magic == MAGIC_64 ? 32 : 28, size, "the list of load commands",
                     &commands) &&
        reader_spend(reader, size)) {
        native->seal.content_end = reader->end;
        read_commands(reader, cursor_at(commands, 0, native->big_endian), count);
    }
    if (native->error && !native->seal.size && !reader->embedded)
        recover_signature(reader);

    bool program = native->kind == NATIVE_PROGRAM;
    if (!program && native->kind != NATIVE_LIBRARY)
        return;
    native->is_static = program && !native->interpreter.size && !native->error;
    reader_protect(reader, "pie", program ? answer_of(flags & FLAG_PIE) : ANSWER_NOT_APPLICABLE);
    reader_protect(reader, "nx", answer_of(!(flags & FLAG_EXECUTABLE_STACK)));
    if (processor == CPU_ARM64)
        reader_protect(reader, "pac", answer_of(subtype == SUBTYPE_ARM64E));
}

/* Overlapping slices would be read once each, so only the first of them is kept. */
static void drop_overlaps(struct reader *reader, native_names *slices)
{
    LIST_SORT(slices, native_compare_places);
    const uint8_t *end = reader->data.data + reader->end;
    size_t kept = 0;
    for (size_t i = 0; i < slices->count; i++) {
        struct bytes slice = slices->items[i];
        if (slice.data < end) {
            reader_fail(reader, "a slice overlaps another, or the table of slices");
            continue;
        }
        slices->items[kept++] = slice;
        end = slice.data + slice.size;
    }
    slices->count = kept;
}

bool universal_read(struct reader *reader, native_names *slices)
{
    struct cursor table = cursor_at(reader->data, 0, true);
    uint32_t magic = cursor_u32(&table);
    if (magic != UNIVERSAL_32 && magic != UNIVERSAL_64)
        return false;
    unsigned word = magic == UNIVERSAL_64 ? 8 : 4;
    for (uint32_t count = cursor_u32(&table); count && reader_count_executable(reader); count--) {
        cursor_skip(&table, 8); /* each slice names its processor again */
        uint64_t offset = cursor_uint(&table, word);
        uint64_t size = cursor_uint(&table, word);
        cursor_skip(&table, word);
        struct bytes slice;
        if (size && bytes_slice(reader->data, offset, size, &slice))
            *LIST_PUSH(reader->arena, slices) = slice;
        else
            reader_fail(reader, "a slice runs past the end of the file");
        if (table.failed)
            break;
    }
    reader->end = reader->data.size - table.rest.size;
    drop_overlaps(reader, slices);
    if (!slices->count)
        reader_fail(reader, "the universal file has no slice");
    return true;
}
