#include "formats/native/reader.h"

#include "formats/base/digest.h"
#include "formats/base/limits.h"

enum { LONGEST_BUILD_ID = 64 };

const char *numbered_name(const struct numbered *table, uint64_t number)
{
    while (table->name && table->number != number)
        table++;
    return table->name;
}

bool reader_fail(struct reader *reader, const char *format, ...)
{
    if (reader->native->error)
        return false;
    va_list args;
    va_start(args, format);
    reader->native->error = arena_vprintf(reader->arena, format, args);
    va_end(args);
    return false;
}

bool reader_spend(struct reader *reader, uint64_t work)
{
    struct allowance *allowance = reader->allowance;
    if (allowance->spent || work > allowance->work) {
        allowance->spent = true;
        return reader_fail(reader, "its tables overlap or repeat far beyond the size of the file");
    }
    allowance->work -= work;
    return true;
}

static bool count_toward(struct reader *reader, enum limit limit, uint64_t *count)
{
    struct error error;
    if (limit_allows(limit, ++*count, &error))
        return true;
    reader->allowance->spent = true;
    return reader_fail(reader, "%s", error.message);
}

bool reader_count_executable(struct reader *reader)
{
    return count_toward(reader, LIMIT_EMBEDDED, &reader->allowance->executables);
}

bool reader_claim(struct reader *reader, uint64_t offset, uint64_t size, const char *what,
                  struct bytes *part)
{
    if (!bytes_slice(reader->data, size ? offset : 0, size, part))
        return reader_fail(reader, "%s runs past the end of the file", what);
    if (size && offset + size > reader->end)
        reader->end = offset + size;
    return true;
}

struct bytes reader_at(struct reader *reader, uint64_t address, const char *what)
{
    /* Last first: where mappings overlap, a loader leaves the later one in place. */
    for (size_t i = reader->mappings.count; i-- && reader_spend(reader, 1);) {
        const struct mapping *mapping = &reader->mappings.items[i];
        if (address >= mapping->address && address - mapping->address < mapping->content.size)
            return bytes_from(mapping->content, address - mapping->address);
    }
    if (what)
        reader_fail(reader, "%s is at an address outside the file", what);
    return (struct bytes){0};
}

struct bytes reader_string(struct reader *reader, struct bytes table, uint64_t offset)
{
    struct bytes rest = bytes_from(table, offset);
    struct bytes text = bytes_until(bytes_first(rest, reader->allowance->work + 1), 0);
    if (!reader_spend(reader, text.size + 1)) {
        reader->allowance->work = 0;
        return (struct bytes){0};
    }
    if (text.size < rest.size)
        return text;
    reader_fail(reader, "a name runs past the end of its table");
    return (struct bytes){0};
}

void reader_map(struct reader *reader, uint64_t address, struct bytes content)
{
    if (content.size)
        *LIST_PUSH(reader->arena, &reader->mappings) = (struct mapping){address, content};
}

void reader_mark_code(struct reader *reader, struct bytes content)
{
    if (!content.size)
        return;
    uint64_t start = (uint64_t)(content.data - reader->data.data);
    *LIST_PUSH(reader->arena, &reader->code) = (struct extent){start, start + content.size};
}

bool reader_add(struct reader *reader, native_names *names, struct bytes name)
{
    if (!reader_spend(reader, sizeof name))
        return false;
    if (!name.size)
        return true;
    if (!count_toward(reader, LIMIT_SYMBOLS, &reader->allowance->symbols))
        return false;
    *LIST_PUSH(reader->arena, names) = name;
    return true;
}

void reader_add_tool(struct reader *reader, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct bytes tool = bytes_str(arena_vprintf(reader->arena, format, args));
    va_end(args);
    reader_add(reader, &reader->native->toolchain, bytes_trim(tool));
}

void reader_set_build_id(struct reader *reader, struct bytes id)
{
    if (reader->native->build_id || !id.size)
        return;
    struct buffer hex = {0};
    hex_encode(&hex, bytes_first(id, LONGEST_BUILD_ID));
    reader->native->build_id = arena_string(reader->arena, buffer_bytes(&hex));
    buffer_free(&hex);
}

void reader_protect(struct reader *reader, const char *name, enum answer answer)
{
    *LIST_PUSH(reader->arena, &reader->native->hardening) =
        (struct native_protection){name, answer};
}

struct reader reader_within(const struct reader *parent, struct native *native, enum kind format,
                            struct bytes part)
{
    uint64_t offset = part.size ? (uint64_t)(part.data - parent->data.data) : 0;
    *native =
        (struct native){.format = format, .data = part, .offset = parent->native->offset + offset};
    return (struct reader){.arena = parent->arena,
                           .allowance = parent->allowance,
                           .native = native,
                           .data = part,
                           .depth = parent->depth};
}
