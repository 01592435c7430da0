#include "formats/native/native.h"

#include "formats/native/contents.h"

/* The densest real files, import libraries and symbol stubs, need less than half of this. */
enum { WORK_PER_BYTE = 8, WORK_FOR_ANY_FILE = 64 * 1024 };

const char *native_kind_name(enum native_kind kind)
{
    static const char *const names[] = {
        [NATIVE_OTHER] = "other",
        [NATIVE_PROGRAM] = "program",
        [NATIVE_LIBRARY] = "library",
        [NATIVE_OBJECT] = "object",
        [NATIVE_STATIC_LIBRARY] = "static-library",
        [NATIVE_IMPORT_LIBRARY] = "import-library",
        [NATIVE_DRIVER] = "driver",
        [NATIVE_MODULE] = "module",
        [NATIVE_DEBUG_INFO] = "debug-info",
    };
    return names[kind];
}

bool native_is_xcoff(struct bytes data)
{
    enum { MAGIC_32 = 0x1df, MAGIC_64 = 0x1f7, LOADER_HEADER_32 = 72, LOADER_HEADER_64 = 120 };
    struct cursor header = cursor_at(data, 0, true);
    uint16_t magic = cursor_u16(&header);
    cursor_skip(&header, 14);
    uint16_t size = cursor_u16(&header);
    return (magic == MAGIC_32 && size == LOADER_HEADER_32) ||
           (magic == MAGIC_64 && size == LOADER_HEADER_64);
}

static uint64_t take_version_part(struct bytes *version)
{
    struct bytes digits;
    uint64_t number;
    return bytes_split(version, '.', &digits) && bytes_to_number(digits, 10, &number) ? number : 0;
}

int native_compare_versions(struct bytes a, struct bytes b)
{
    while (a.size || b.size) {
        uint64_t left = take_version_part(&a);
        uint64_t right = take_version_part(&b);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

void native_read_tables(struct reader *reader)
{
    static void (*const readers[])(struct reader *) = {
        [KIND_ELF] = elf_read,   [KIND_PE] = pe_read, [KIND_MACHO] = macho_read,
        [KIND_WASM] = wasm_read, [KIND_AR] = ar_read,
    };
    readers[reader->native->format](reader);
}

static void drop_repeats(struct arena *arena, native_names *names)
{
    struct map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (map_add(arena, &seen, names->items[i]))
            names->items[kept++] = names->items[i];
    names->count = kept;
}

void native_read_contents(struct reader *reader, const struct native_listener *listener)
{
    struct native *native = reader->native;
    sweep_contents(reader, listener);
    cargo_read_auditable(reader);
    components_sort(native);

    names_sort(&native->imports);
    names_sort(&native->exports);
    names_sort(&native->ordinal_imports);
    names_sort(&native->urls);
    names_sort(&native->hosts);
    drop_repeats(reader->arena, &native->libraries);
    drop_repeats(reader->arena, &native->delayed);
    drop_repeats(reader->arena, &native->toolchain);
    traits_conclude(reader);
}

uint64_t native_count_nonzero(struct bytes data)
{
    uint64_t count = 0;
    for (size_t i = 0; i < data.size; i++)
        count += data.data[i] != 0;
    return count;
}

int native_compare_places(const void *left, const void *right)
{
    const struct bytes *a = left;
    const struct bytes *b = right;
    if (a->data != b->data)
        return (uintptr_t)a->data < (uintptr_t)b->data ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

uint64_t native_count_outside(struct bytes data, struct bytes *parts, size_t count)
{
    arena_sort(parts, count, sizeof *parts, native_compare_places);
    uint64_t outside = 0;
    size_t end = 0;
    for (const struct bytes *part = parts; part < parts + count; part++) {
        size_t start = part->size ? (size_t)(part->data - data.data) : 0;
        outside += native_count_nonzero(bytes_from(bytes_first(data, start), end));
        end = start + part->size > end ? start + part->size : end;
    }
    return outside + native_count_nonzero(bytes_from(data, end));
}

static native_list read_slices(struct reader *file, native_names *slices,
                               const struct native_listener *listener)
{
    native_list natives = {0};
    for (size_t i = 0; i < slices->count; i++) {
        struct bytes slice = slices->items[i];
        struct native *native = LIST_PUSH(file->arena, &natives);
        enum kind format = bytes_starts(slice, BYTES("!<arch>\n")) ? KIND_AR : KIND_MACHO;
        struct reader reader = reader_within(file, native, format, slice);
        native->is_slice = true;
        native_read_tables(&reader);
        native_read_contents(&reader, listener);
    }
    natives.items[0].stray_bytes =
        native_count_outside(bytes_from(file->data, file->end), slices->items, slices->count);
    if (file->native->error)
        natives.items[0].error = file->native->error;
    return natives;
}

native_list native_read(struct arena *arena, struct bytes data, enum kind format,
                        const struct native_listener *listener)
{
    struct allowance allowance = {.work = data.size * WORK_PER_BYTE + WORK_FOR_ANY_FILE};
    native_list whole = {0};
    struct native *native = LIST_PUSH(arena, &whole);
    *native = (struct native){.format = format, .data = data};
    struct reader reader = {arena, &allowance, native, data};

    native_names slices = {0};
    if (format != KIND_MACHO || !universal_read(&reader, &slices))
        native_read_tables(&reader);
    if (slices.count)
        return read_slices(&reader, &slices, listener);
    native_read_contents(&reader, listener);
    return whole;
}
