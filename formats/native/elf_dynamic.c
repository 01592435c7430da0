/* The dynamic section: libraries, search paths, symbols and the versions that they need. */
#include "formats/native/elf.h"

struct dynamic {
    uint64_t values[DT_NUM]; /* by tag; the last entry wins, as in the loader */
    uint64_t gnu_hash, version_needs, mips_symbols;
    struct bytes strings;
};

static size_t symbol_size(const struct elf *elf)
{
    return elf->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void elf_read_symbols(struct elf *elf, struct bytes symbols, struct bytes strings)
{
    struct reader *reader = elf->reader;
    struct cursor table = elf_cursor(elf, symbols, 0);
    while (table.rest.size >= symbol_size(elf) && reader_spend(reader, symbol_size(elf))) {
        struct cursor symbol = cursor_record(&table, symbol_size(elf));
        uint32_t name = cursor_u32(&symbol);
        cursor_skip(&symbol, elf->word == 4 ? 8 : 0); /* value and size come first there */
        unsigned binding = ELF64_ST_BIND(cursor_u8(&symbol));
        unsigned visibility = ELF64_ST_VISIBILITY(cursor_u8(&symbol));
        bool defined = cursor_u16(&symbol) != SHN_UNDEF;
        /* A hidden symbol in an object is still offered to the rest of the link. */
        bool hidden =
            elf->type != ET_REL && (visibility == STV_HIDDEN || visibility == STV_INTERNAL);
        if (name && binding != STB_LOCAL && !(defined && hidden))
            reader_add(reader, defined ? &reader->native->exports : &reader->native->imports,
                       reader_string(reader, strings, name));
    }
}

static struct cursor table_at(struct elf *elf, uint64_t address, const char *what)
{
    return elf_cursor(elf, reader_at(elf->reader, address, what), 0);
}

static uint64_t count_by_hash(struct elf *elf, uint64_t address)
{
    unsigned width = elf->machine == EM_S390 ? elf->word : 4;
    struct cursor table = table_at(elf, address, "the symbol hash table");
    cursor_skip(&table, width);
    return cursor_uint(&table, width);
}

/* The last symbol is the end of the chain that starts latest. */
static uint64_t count_by_gnu_hash(struct elf *elf, uint64_t address)
{
    struct cursor table = table_at(elf, address, "the GNU hash table");
    uint64_t bucket_count = cursor_u32(&table);
    uint64_t first = cursor_u32(&table);
    uint64_t filter_words = cursor_u32(&table);
    cursor_skip(&table, 4 + filter_words * elf->word);
    struct cursor buckets = cursor_record(&table, bucket_count * 4);
    if (!reader_spend(elf->reader, buckets.rest.size))
        return 0;
    uint64_t last = 0;
    while (buckets.rest.size)
        last = larger(last, cursor_u32(&buckets));
    if (last >= first && last) {
        cursor_skip(&table, (last - first) * 4);
        while (!(cursor_u32(&table) & 1) && !table.failed && reader_spend(elf->reader, 4))
            last++;
    }
    if (table.failed)
        return reader_fail(elf->reader, "the GNU hash table is cut short");
    return last ? last + 1 : first;
}

/* Hash tables need not cover imports; relocations must. */
static uint64_t count_by_relocations(struct elf *elf, uint64_t address, uint64_t size, bool addends)
{
    if (!address || !size)
        return 0;
    uint64_t entry_size = elf->word * (addends ? 3U : 2U);
    struct bytes all = bytes_first(reader_at(elf->reader, address, "a relocation table"), size);
    struct cursor table = elf_cursor(elf, all, 0);
    uint64_t count = 0;
    if (!reader_spend(elf->reader, table.rest.size))
        return 0;
    while (table.rest.size >= entry_size) {
        struct cursor entry = cursor_record(&table, entry_size);
        cursor_skip(&entry, elf->word);
        uint64_t symbol = elf->word == 4            ? ELF32_R_SYM(cursor_u32(&entry))
                          : elf->machine == EM_MIPS ? cursor_u32(&entry)
                                                    : ELF64_R_SYM(cursor_u64(&entry));
        count = larger(count, symbol + 1);
    }
    return count;
}

/* No one field holds the number of symbols, so take the most that any table reaches. */
static uint64_t count_symbols(struct elf *elf, const struct dynamic *dynamic, struct bytes symbols)
{
    const uint64_t *values = dynamic->values;
    uint64_t count = dynamic->mips_symbols;
    if (elf->dynamic_symbols.data == symbols.data)
        count = larger(count, elf->dynamic_symbols.size / symbol_size(elf));
    if (values[DT_HASH])
        count = larger(count, count_by_hash(elf, values[DT_HASH]));
    if (dynamic->gnu_hash)
        count = larger(count, count_by_gnu_hash(elf, dynamic->gnu_hash));
    count = larger(count, count_by_relocations(elf, values[DT_RELA], values[DT_RELASZ], true));
    count = larger(count, count_by_relocations(elf, values[DT_REL], values[DT_RELSZ], false));
    return larger(count, count_by_relocations(elf, values[DT_JMPREL], values[DT_PLTRELSZ],
                                              values[DT_PLTREL] == DT_RELA));
}

static void read_dynamic_symbols(struct elf *elf, const struct dynamic *dynamic)
{
    struct bytes symbols = reader_at(elf->reader, dynamic->values[DT_SYMTAB], "the symbol table");
    uint64_t count = count_symbols(elf, dynamic, symbols);
    if (count > symbols.size / symbol_size(elf))
        reader_fail(elf->reader, "the symbol table runs past the end of its segment");
    else
        elf_read_symbols(elf, bytes_first(symbols, count * symbol_size(elf)), dynamic->strings);
}

static void note_version(struct reader *reader, struct bytes version)
{
    enum { LONGEST_VERSION = 16 };
    struct native *native = reader->native;
    if (bytes_is(version, "LIBC"))
        native->os = "android";
    else if (bytes_starts(version, BYTES("FBSD_")))
        native->os = "freebsd";
    else if (bytes_is(version, "GLIBC_ABI_DT_RELR"))
        version = BYTES("GLIBC_2.36");

    if (bytes_consume(&version, BYTES("GLIBC_")) && version.size <= LONGEST_VERSION &&
        native_compare_versions(version, bytes_str(native->glibc_min)) > 0)
        native->glibc_min = arena_string(reader->arena, version);
}

/* Records are chained by forward offsets, and 0 ends a chain. */
static void read_versions(struct elf *elf, struct bytes chain, struct bytes strings)
{
    for (uint32_t next = 1; next && reader_spend(elf->reader, sizeof(Elf64_Vernaux));) {
        struct cursor record = elf_cursor(elf, chain, 4);
        bool optional = cursor_u16(&record) & VER_FLG_WEAK;
        cursor_skip(&record, 2);
        uint32_t name = cursor_u32(&record);
        next = cursor_u32(&record);
        if (record.failed)
            reader_fail(elf->reader, "the list of needed versions is cut short");
        else if (!optional)
            note_version(elf->reader, reader_string(elf->reader, strings, name));
        chain = bytes_from(chain, next);
    }
}

static void read_version_needs(struct elf *elf, const struct dynamic *dynamic)
{
    struct bytes chain = reader_at(elf->reader, dynamic->version_needs, "the list of versions");
    for (uint32_t next = 1; next && reader_spend(elf->reader, sizeof(Elf64_Verneed));) {
        struct cursor record = elf_cursor(elf, chain, 4);
        struct bytes library = reader_string(elf->reader, dynamic->strings, cursor_u32(&record));
        struct bytes versions = bytes_from(chain, cursor_u32(&record));
        /* libgcc has a version of its own named GLIBC_2.0, even on musl. */
        if (!bytes_starts(library, BYTES("libgcc_s")))
            read_versions(elf, versions, dynamic->strings);
        next = cursor_u32(&record);
        chain = bytes_from(chain, next);
    }
}

/* An empty entry means the working directory, so it is kept, as ".". */
static void add_search_paths(struct reader *reader, struct bytes list)
{
    native_names *paths = &reader->native->search_paths;
    bool ends_empty = bytes_ends(list, BYTES(":"));
    for (struct bytes path; bytes_split(&list, ':', &path);)
        reader_add(reader, paths, path.size ? path : BYTES("."));
    if (ends_empty)
        reader_add(reader, paths, BYTES("."));
}

static bool next_entry(const struct elf *elf, struct cursor *entries, uint64_t *tag,
                       uint64_t *value)
{
    *tag = cursor_uint(entries, elf->word);
    *value = cursor_uint(entries, elf->word);
    return *tag != DT_NULL && !entries->failed && reader_spend(elf->reader, elf->word);
}

static void read_numbers(struct elf *elf, struct dynamic *dynamic)
{
    struct cursor entries = elf_cursor(elf, elf->dynamic, 0);
    for (uint64_t tag, value; next_entry(elf, &entries, &tag, &value);) {
        if (tag < DT_NUM)
            dynamic->values[tag] = value;
        else if (tag == DT_GNU_HASH)
            dynamic->gnu_hash = value;
        else if (tag == DT_VERNEED)
            dynamic->version_needs = value;
        else if (tag == DT_MIPS_SYMTABNO && elf->machine == EM_MIPS)
            dynamic->mips_symbols = value;
        elf->bind_now |= tag == DT_BIND_NOW || (tag == DT_FLAGS && value & DF_BIND_NOW) ||
                         (tag == DT_FLAGS_1 && value & DF_1_NOW);
        elf->marked_pie |= tag == DT_FLAGS_1 && value & DF_1_PIE;
        elf->debug_slot |= tag == DT_DEBUG;
    }
}

static void read_names(struct elf *elf, struct bytes strings)
{
    struct reader *reader = elf->reader;
    struct cursor entries = elf_cursor(elf, elf->dynamic, 0);
    for (uint64_t tag, value; next_entry(elf, &entries, &tag, &value);) {
        /* The loader loads filters and audit libraries just as it does needed ones. */
        if (tag == DT_NEEDED || tag == DT_FILTER || tag == DT_AUXILIARY || tag == DT_AUDIT ||
            tag == DT_DEPAUDIT)
            reader_add(reader, &reader->native->libraries, reader_string(reader, strings, value));
        else if (tag == DT_RPATH || tag == DT_RUNPATH)
            add_search_paths(reader, reader_string(reader, strings, value));
        else if (tag == DT_SONAME)
            reader->native->name = reader_string(reader, strings, value);
    }
}

void elf_read_dynamic(struct elf *elf)
{
    struct dynamic dynamic = {0};
    read_numbers(elf, &dynamic);
    if (dynamic.values[DT_STRTAB])
        dynamic.strings = reader_at(elf->reader, dynamic.values[DT_STRTAB], "the string table");
    read_names(elf, dynamic.strings);
    if (dynamic.values[DT_SYMTAB])
        read_dynamic_symbols(elf, &dynamic);
    if (dynamic.version_needs)
        read_version_needs(elf, &dynamic);
}
