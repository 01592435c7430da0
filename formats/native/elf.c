/* ELF headers, segments, sections and notes. What a loader reads decides; sections only add. */
#include "formats/native/elf.h"

#include "formats/base/memory.h"

enum { LOONGARCH = 258 };

struct table {
    uint64_t offset, entry_size, count;
};

struct section {
    uint32_t name, type, link, info;
    uint64_t flags, address, offset, size;
};

static const struct {
    unsigned machine;
    const char *narrow, *wide;
} machines[] = {
    {EM_X86_64, "x32", "x86_64"},
    {EM_386, "x86", "x86"},
    {EM_AARCH64, "aarch64", "aarch64"},
    {EM_ARM, "arm", "arm"},
    {EM_RISCV, "riscv32", "riscv64"},
    {EM_PPC, "ppc", "ppc"},
    {EM_PPC64, "ppc64", "ppc64"},
    {EM_S390, "s390", "s390x"},
    {EM_MIPS, "mips", "mips64"},
    {LOONGARCH, "loongarch32", "loongarch64"},
    {EM_SPARC, "sparc", "sparc"},
    {EM_SPARCV9, "sparc64", "sparc64"},
    {EM_68K, "m68k", "m68k"},
    {EM_SH, "sh", "sh"},
    {EM_IA_64, "ia64", "ia64"},
    {EM_XTENSA, "xtensa", "xtensa"},
    {EM_AVR, "avr", "avr"},
    {EM_BPF, "bpf", "bpf"},
    {EM_CUDA, "cuda", "cuda"},
    {EM_AMDGPU, "amdgpu", "amdgpu"},
};

static const struct numbered abi_systems[] = {
    {ELFOSABI_NETBSD, "netbsd"},   {ELFOSABI_SOLARIS, "solaris"}, {ELFOSABI_FREEBSD, "freebsd"},
    {ELFOSABI_OPENBSD, "openbsd"}, {ELFOSABI_STANDALONE, "none"}, {0},
};

static const struct {
    const char *owner, *os;
} note_systems[] = {
    {"Android", "android"}, {"FreeBSD", "freebsd"},     {"NetBSD", "netbsd"},
    {"OpenBSD", "openbsd"}, {"DragonFly", "dragonfly"}, {"OHOS", "openharmony"},
};

/* How the name of a needed library or of the interpreter starts. The first match decides. */
static const struct {
    const char *prefix, *libc;
} libc_names[] = {
    {"ld-musl-", "musl"},    {"libc.musl-", "musl"},  {"ld-linux", "glibc"},
    {"ld64.so.", "glibc"},   {"libc.so.6", "glibc"},  {"libm.so.6", "glibc"},
    {"libdl.so.2", "glibc"}, {"librt.so.1", "glibc"}, {"libpthread.so.0", "glibc"},
    {"linker", "bionic"},    {"liblog.so", "bionic"}, {"ld-uClibc", "uclibc"},
};

static struct bytes take_padded(struct cursor *cursor, uint64_t size, uint64_t alignment)
{
    struct bytes taken = cursor_take(cursor, size);
    cursor->rest = bytes_from(cursor->rest, -size & (alignment - 1));
    return taken;
}

static void read_properties(struct elf *elf, struct cursor properties)
{
    uint32_t wanted = elf->machine == EM_AARCH64 ? GNU_PROPERTY_AARCH64_FEATURE_1_AND
                                                 : GNU_PROPERTY_X86_FEATURE_1_AND;
    while (properties.rest.size) {
        uint32_t type = cursor_u32(&properties);
        uint32_t size = cursor_u32(&properties);
        struct cursor value = elf_cursor(elf, take_padded(&properties, size, elf->word), 0);
        if (type == wanted)
            elf->features = cursor_u32(&value);
    }
}

static void read_gnu_note(struct elf *elf, uint32_t type, struct cursor note)
{
    struct native *native = elf->reader->native;
    if (type == NT_GNU_BUILD_ID) {
        reader_set_build_id(elf->reader, note.rest);
    } else if (type == NT_GNU_PROPERTY_TYPE_0) {
        read_properties(elf, note);
    } else if (type == NT_GNU_ABI_TAG && cursor_u32(&note) == ELF_NOTE_OS_LINUX) {
        uint32_t major = cursor_u32(&note);
        uint32_t minor = cursor_u32(&note);
        native->os_min =
            arena_printf(elf->reader->arena, "%u.%u.%u", major, minor, cursor_u32(&note));
        native->libc = "glibc";
    }
}

static void read_android_note(struct elf *elf, uint32_t type, struct cursor note)
{
    enum { NOTE_IDENTITY = 1 };
    uint32_t api_level = cursor_u32(&note);
    if (type == NOTE_IDENTITY && api_level)
        elf->reader->native->os_min = arena_printf(elf->reader->arena, "%u", api_level);
}

static void read_notes(struct elf *elf, struct bytes content, uint64_t alignment)
{
    enum { HEADER_SIZE = 12 };
    alignment = alignment == 8 ? 8 : 4;
    struct cursor notes = elf_cursor(elf, content, 0);
    if (!reader_spend(elf->reader, content.size))
        return;
    while (notes.rest.size >= HEADER_SIZE) {
        uint64_t owner_size = cursor_u32(&notes);
        uint32_t size = cursor_u32(&notes);
        uint32_t type = cursor_u32(&notes);
        struct bytes owner = bytes_until(cursor_take(&notes, owner_size), 0);
        cursor_skip(&notes, -(HEADER_SIZE + owner_size) & (alignment - 1));
        struct bytes value = take_padded(&notes, size, alignment);
        if (bytes_is(owner, "GNU"))
            read_gnu_note(elf, type, elf_cursor(elf, value, 0));
        else if (bytes_is(owner, "Android"))
            read_android_note(elf, type, elf_cursor(elf, value, 0));
        for (size_t i = 0; i < COUNT_OF(note_systems); i++)
            if (bytes_is(owner, note_systems[i].owner))
                elf->reader->native->os = note_systems[i].os;
    }
}

static bool claim_table(struct elf *elf, struct table table, uint64_t least, const char *what,
                        struct bytes *content)
{
    if (table.count && (table.entry_size < least || table.count > UINT32_MAX))
        return reader_fail(elf->reader, "%s has entries of an impossible size or number", what);
    return reader_claim(elf->reader, table.offset, table.count * table.entry_size, what, content) &&
           reader_spend(elf->reader, content->size);
}

/* Returns the address of the dynamic section if the segment is that, or 0. */
static uint64_t read_segment(struct elf *elf, struct cursor header)
{
    struct reader *reader = elf->reader;
    uint32_t type = cursor_u32(&header);
    uint32_t flags = elf->word == 8 ? cursor_u32(&header) : 0;
    uint64_t offset = cursor_uint(&header, elf->word);
    uint64_t address = cursor_uint(&header, elf->word);
    cursor_skip(&header, elf->word);
    uint64_t size = cursor_uint(&header, elf->word);
    cursor_skip(&header, elf->word);
    if (elf->word == 4)
        flags = cursor_u32(&header);

    struct bytes content;
    if (type == PT_LOAD) {
        reader_claim(reader, offset, size, "a segment", &content);
        reader_map(reader, address, bytes_first(bytes_from(reader->data, offset), size));
    } else if (type == PT_INTERP && !reader->native->interpreter.size) {
        reader_claim(reader, offset, size, "the interpreter's name", &content);
        reader->native->interpreter = bytes_until(content, 0);
    } else if (type == PT_NOTE && reader_claim(reader, offset, size, "a note", &content)) {
        read_notes(elf, content, cursor_uint(&header, elf->word));
    } else if (type == PT_GNU_STACK) {
        elf->stack_marked = true;
        elf->stack_executable = flags & PF_X;
    } else if (type == PT_GNU_RELRO) {
        elf->relro = true;
    }
    return type == PT_DYNAMIC && size ? address : 0;
}

static void read_segments(struct elf *elf, struct table table)
{
    struct bytes headers = {0};
    size_t least = elf->word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    if (!claim_table(elf, table, least, "the program header table", &headers))
        return;
    uint64_t dynamic = 0;
    for (uint64_t i = 0; i < table.count; i++) {
        uint64_t address = read_segment(elf, elf_cursor(elf, headers, i * table.entry_size));
        dynamic = address ? address : dynamic;
    }
    if (dynamic)
        elf->dynamic = reader_at(elf->reader, dynamic, "the dynamic section");
    if (!elf->reader->mappings.count && (elf->type == ET_EXEC || elf->type == ET_DYN))
        reader_fail(elf->reader, "it has no segment to load");
}

static struct section section_at(const struct elf *elf, struct table table, uint64_t index)
{
    struct bytes headers = bytes_from(elf->reader->data, table.offset);
    struct cursor header = elf_cursor(elf, headers, index * table.entry_size);
    struct section section;
    section.name = cursor_u32(&header);
    section.type = cursor_u32(&header);
    section.flags = cursor_uint(&header, elf->word);
    section.address = cursor_uint(&header, elf->word);
    section.offset = cursor_uint(&header, elf->word);
    section.size = cursor_uint(&header, elf->word);
    section.link = cursor_u32(&header);
    section.info = cursor_u32(&header);
    return section;
}

static struct bytes section_content(struct elf *elf, struct section section)
{
    struct bytes content = {0};
    if (section.type != SHT_NOBITS && section.type != SHT_NULL)
        reader_claim(elf->reader, section.offset, section.size, "a section", &content);
    return content;
}

static void read_comment(struct reader *reader, struct bytes comment)
{
    if (!reader_spend(reader, comment.size))
        return;
    /* Source files leave their "$Id: ...$" here too. */
    for (struct bytes tool; bytes_split(&comment, 0, &tool);)
        if (!bytes_starts(tool, BYTES("$")))
            reader_add(reader, &reader->native->toolchain, bytes_trim(tool));
}

static void read_section(struct elf *elf, struct table table, struct section section,
                         struct bytes name)
{
    struct bytes content = section_content(elf, section);
    if (section.flags & SHF_EXECINSTR)
        reader_mark_code(elf->reader, content);

    if (section.type == SHT_DYNSYM) {
        elf->dynamic_symbols = content;
    } else if (section.type == SHT_SYMTAB && elf->type == ET_REL) {
        elf_read_symbols(elf, content, section_content(elf, section_at(elf, table, section.link)));
    } else if (section.type == SHT_NOTE && elf->type == ET_REL) {
        read_notes(elf, content, 4);
    } else if (bytes_is(name, ".comment")) {
        read_comment(elf->reader, content);
    } else if (bytes_is(name, ".dep-v0")) {
        elf->reader->auditable = content;
    } else if (bytes_ends(name, BYTES(".gopclntab"))) {
        elf->reader->native->go = true;
    } else if (bytes_is(name, ".text")) {
        elf->hollow = section.type == SHT_NOBITS;
        elf->text_address = section.address;
    }
}

static void read_sections(struct elf *elf, struct table table, uint32_t names_index)
{
    if (!table.offset)
        return;
    /* Numbers too large for the file header are kept in the first section header. */
    struct section first = section_at(elf, table, 0);
    table.count = table.count ? table.count : first.size;
    names_index = names_index == SHN_XINDEX ? first.link : names_index;

    struct bytes headers = {0};
    size_t least = elf->word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    if (!claim_table(elf, table, least, "the section header table", &headers))
        return;
    struct bytes names = {0};
    if (names_index < table.count)
        names = section_content(elf, section_at(elf, table, names_index));
    for (uint64_t i = 1; i < table.count; i++) {
        enum { LONGEST_KNOWN_NAME = 24 };
        struct section section = section_at(elf, table, i);
        struct bytes name = bytes_first(bytes_from(names, section.name), LONGEST_KNOWN_NAME);
        read_section(elf, table, section, bytes_until(name, 0));
    }
}

static const char *libc_named(struct bytes path)
{
    struct bytes name = bytes_after_last(path, '/');
    for (size_t i = 0; i < COUNT_OF(libc_names); i++)
        if (bytes_starts(name, bytes_str(libc_names[i].prefix)))
            return libc_names[i].libc;
    return NULL;
}

static const char *libc_of(const struct native *native)
{
    const char *libc = native->glibc_min ? "glibc" : libc_named(native->interpreter);
    bool unversioned = false;
    for (size_t i = 0; i < native->libraries.count && !libc; i++) {
        libc = libc_named(native->libraries.items[i]);
        unversioned |= bytes_is(native->libraries.items[i], "libc.so");
    }
    return libc ? libc : unversioned && !native->libc ? "musl" : native->libc;
}

/* Most Linux files do not name their system, so that is what remains when no other is named. */
static void settle_system(const struct elf *elf)
{
    struct native *native = elf->reader->native;
    if (elf->machine == EM_CUDA || elf->machine == EM_AMDGPU || elf->machine == EM_AVR)
        native->os = "none";
    if (native->os) {
        native->libc = strcmp(native->os, "android") == 0 ? "bionic" : NULL;
        return;
    }
    native->libc = libc_of(native);
    native->os = bytes_is(bytes_str(native->libc), "bionic") ? "android" : "linux";
}

static enum native_kind kind_from(const struct elf *elf)
{
    const struct native *native = elf->reader->native;
    if (elf->type != ET_DYN)
        return elf->type == ET_EXEC  ? NATIVE_PROGRAM
               : elf->type == ET_REL ? NATIVE_OBJECT
                                     : NATIVE_OTHER;
    /* Older linkers do not mark a PIE, and a library such as libc can have an interpreter. */
    bool started = native->interpreter.size || elf->debug_slot;
    return elf->marked_pie || (started && !native->name.size) ? NATIVE_PROGRAM : NATIVE_LIBRARY;
}

static void judge_hardening(const struct elf *elf)
{
    struct reader *reader = elf->reader;
    const struct native *native = reader->native;
    bool program = native->kind == NATIVE_PROGRAM;
    reader_protect(reader, "pie", program ? answer_of(elf->type == ET_DYN) : ANSWER_NOT_APPLICABLE);
    reader_protect(reader, "relro",
                   elf->relro && !elf->bind_now ? ANSWER_PARTIAL : answer_of(elf->relro));
    /* Without the marking, it depends on the system, the processor and the kernel's version. */
    reader_protect(reader, "nx",
                   elf->stack_marked ? answer_of(!elf->stack_executable) : ANSWER_UNKNOWN);

    if (elf->machine == EM_AARCH64) {
        reader_protect(reader, "bti",
                       answer_of(elf->features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI));
        reader_protect(reader, "pac",
                       answer_of(elf->features & GNU_PROPERTY_AARCH64_FEATURE_1_PAC));
    } else if (elf->machine == EM_X86_64 || elf->machine == EM_386) {
        bool branches = elf->features & GNU_PROPERTY_X86_FEATURE_1_IBT;
        bool returns = elf->features & GNU_PROPERTY_X86_FEATURE_1_SHSTK;
        reader_protect(reader, "cet", branches != returns ? ANSWER_PARTIAL : answer_of(branches));
    }
}

static bool read_identity(struct elf *elf)
{
    struct native *native = elf->reader->native;
    struct cursor ident = cursor_at(elf->reader->data, SELFMAG, false);
    uint8_t class = cursor_u8(&ident);
    uint8_t order = cursor_u8(&ident);
    uint8_t version = cursor_u8(&ident);
    if ((class != ELFCLASS32 && class != ELFCLASS64) ||
        (order != ELFDATA2LSB && order != ELFDATA2MSB) || version != EV_CURRENT)
        return reader_fail(elf->reader, "the ELF header has no valid class, order and version");
    native->os = numbered_name(abi_systems, cursor_u8(&ident));
    native->big_endian = order == ELFDATA2MSB;
    native->bits = class == ELFCLASS64 ? 64 : 32;
    elf->word = native->bits / 8;
    return true;
}

static bool read_header(struct elf *elf)
{
    struct native *native = elf->reader->native;
    struct cursor header = elf_cursor(elf, elf->reader->data, EI_NIDENT);
    struct table segments;
    struct table sections;
    elf->type = cursor_u16(&header);
    elf->machine = cursor_u16(&header);
    cursor_skip(&header, 4 + elf->word); /* version, entry */
    segments.offset = cursor_uint(&header, elf->word);
    sections.offset = cursor_uint(&header, elf->word);
    cursor_skip(&header, 6); /* flags, header size */
    segments.entry_size = cursor_u16(&header);
    segments.count = cursor_u16(&header);
    sections.entry_size = cursor_u16(&header);
    sections.count = cursor_u16(&header);
    uint16_t names_index = cursor_u16(&header);
    if (header.failed)
        return reader_fail(elf->reader, "the ELF header is cut short");

    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].machine == elf->machine)
            native->arch = elf->word == 8 ? machines[i].wide : machines[i].narrow;
    if (segments.count == PN_XNUM)
        segments.count = section_at(elf, sections, 0).info;
    read_sections(elf, sections, names_index);
    read_segments(elf, segments);
    return true;
}

void elf_read(struct reader *reader)
{
    struct native *native = reader->native;
    struct elf elf = {reader};
    if (!read_identity(&elf) || !read_header(&elf))
        return;
    elf_read_dynamic(&elf);
    settle_system(&elf);
    native->kind = kind_from(&elf);

    if (elf.hollow && !native->imports.count && !reader_at(reader, elf.text_address, NULL).size) {
        native->kind = NATIVE_DEBUG_INFO;
    } else if (native->kind == NATIVE_PROGRAM || native->kind == NATIVE_LIBRARY) {
        native->is_static = native->kind == NATIVE_PROGRAM && !native->interpreter.size &&
                            !native->libraries.count && !native->error;
        judge_hardening(&elf);
    }
}
