/* A static library, in GNU, BSD or Windows form, summarised as if it were one object. */
#include "formats/native/reader.h"

enum { HEADER_SIZE = 60, NAME_SIZE = 16, SIZE_AT = 48, SIZE_DIGITS = 10 };

struct entry {
    struct bytes name, content;
};

static bool next_entry(struct reader *reader, struct cursor *file, struct entry *entry)
{
    if (!bytes_trim(bytes_first(file->rest, HEADER_SIZE)).size)
        return false;
    struct bytes header = cursor_take(file, HEADER_SIZE);
    struct bytes digits = bytes_trim(bytes_first(bytes_from(header, SIZE_AT), SIZE_DIGITS));
    uint64_t size;
    if (!bytes_ends(header, BYTES("`\n")) || !bytes_to_number(digits, 10, &size))
        return reader_fail(reader, "a member's header is damaged");
    entry->name = bytes_trim(bytes_first(header, NAME_SIZE));
    entry->content = cursor_take(file, size);
    if (file->failed)
        return reader_fail(reader, "a member runs past the end of the file");
    file->rest = bytes_from(file->rest, size & 1);

    /* BSD puts a long name in front of the content. */
    if (bytes_consume(&entry->name, BYTES("#1/")) && bytes_to_number(entry->name, 10, &size)) {
        entry->name = bytes_until(bytes_first(entry->content, size), 0);
        entry->content = bytes_from(entry->content, size);
    }
    return true;
}

static void add_index_names(struct reader *reader, native_names *index, struct bytes names)
{
    for (struct bytes name; bytes_split(&names, 0, &name);)
        reader_add(reader, index, bytes_trim(name));
}

static void read_gnu_index(struct reader *reader, native_names *index, struct bytes content,
                           unsigned width)
{
    struct cursor table = cursor_at(content, 0, true);
    cursor_skip(&table, (uint64_t)(uint32_t)cursor_uint(&table, width) * width);
    add_index_names(reader, index, table.rest);
}

static void read_bsd_index(struct reader *reader, native_names *index, struct entry entry)
{
    unsigned width = bytes_starts(entry.name, BYTES("__.SYMDEF_64")) ? 8 : 4;
    struct cursor table = cursor_at(entry.content, 0, false);
    cursor_skip(&table, cursor_uint(&table, width));
    add_index_names(reader, index, cursor_take(&table, cursor_uint(&table, width)));
}

static void add_all(struct arena *arena, native_names *to, const native_names *from)
{
    for (size_t i = 0; i < from->count; i++)
        *LIST_PUSH(arena, to) = from->items[i];
}

/* False for an object whose symbols cannot be read from itself, such as compiler bytecode. */
static bool read_object(struct reader *library, struct bytes content, size_t *stubs)
{
    struct native *summary = library->native;
    struct native object;
    enum kind format = kind_of(content);
    struct reader reader = reader_within(library, &object, format, content);
    if (format == KIND_ELF || format == KIND_MACHO || format == KIND_WASM)
        native_read_tables(&reader);
    else if (!coff_read(&reader))
        return false;

    if (object.error)
        reader_fail(library, "in object %zu, %s", summary->objects, object.error);
    if (!summary->arch) {
        summary->os = object.os;
        summary->arch = object.arch;
        summary->bits = object.bits;
        summary->big_endian = object.big_endian;
    }
    if (native_compare_versions(bytes_str(object.os_min), bytes_str(summary->os_min)) > 0)
        summary->os_min = object.os_min;
    *stubs += object.kind == NATIVE_IMPORT_LIBRARY;
    add_all(library->arena, &summary->toolchain, &object.toolchain);
    if (format == KIND_WASM)
        return false;
    add_all(library->arena, &summary->imports, &object.imports);
    add_all(library->arena, &summary->exports, &object.exports);
    add_all(library->arena, &summary->libraries, &object.libraries);
    return object.imports.count || object.exports.count || format == KIND_ELF ||
           format == KIND_MACHO;
}

/* What one object needs and another provides is no import of the library. */
static void resolve(struct native *native)
{
    names_sort(&native->exports);
    size_t kept = 0;
    for (size_t i = 0; i < native->imports.count; i++)
        if (!names_have(&native->exports, native->imports.items[i]))
            native->imports.items[kept++] = native->imports.items[i];
    native->imports.count = kept;
}

void ar_read(struct reader *reader)
{
    struct native *native = reader->native;
    struct cursor file = cursor_at(reader->data, 0, false);
    native->kind = NATIVE_STATIC_LIBRARY;
    if (!bytes_is(cursor_take(&file, 8), "!<arch>\n")) {
        reader_fail(reader, "it is a thin library, whose objects are stored elsewhere");
        return;
    }

    native_names index = {0};
    size_t stubs = 0;
    bool all_read = true;
    for (struct entry entry; next_entry(reader, &file, &entry);) {
        if (bytes_is(entry.name, "/") || bytes_is(entry.name, "/SYM64/")) {
            /* Windows has a second member of this name, in another layout. */
            if (!index.count)
                read_gnu_index(reader, &index, entry.content, entry.name.size == 1 ? 4 : 8);
        } else if (bytes_starts(entry.name, BYTES("__.SYMDEF"))) {
            read_bsd_index(reader, &index, entry);
        } else if (!bytes_is(entry.name, "//") && !bytes_starts(entry.name, BYTES("/<"))) {
            native->objects++;
            all_read &= read_object(reader, entry.content, &stubs);
        }
    }
    if (!all_read)
        add_all(reader->arena, &native->exports, &index);
    /* Beside its stubs, an import library has three objects that frame the import table. */
    if (stubs && native->objects - stubs <= 3)
        native->kind = NATIVE_IMPORT_LIBRARY;
    resolve(native);
}
