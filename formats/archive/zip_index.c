#include "formats/archive/zip_index.h"

#include "formats/base/cursor.h"
#include "formats/base/limits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    END_SIZE = 22,
    LOCATOR_SIZE = 20,
    END64_SIZE = 56,
    LOCAL_SIZE = 30,
    LONGEST_DESCRIPTOR = 24,
    LONGEST_COMMENT = 65535,
    USUAL_COMMENT = 256,
};
enum { MADE_ON_UNIX = 3, EXTRA_ZIP64 = 1, DOS_FOLDER = 0x10, LONGEST_LINK = 4096 };
/* The flags that say how hard it was deflated, that a descriptor follows, and that names are UTF-8.
 */
enum { DEFLATED = 8, PLAIN_FLAGS = 0x080e, LARGE_MEMBER = 16 * 1024 };

struct record {
    struct bytes name;
    uint64_t offset, packed_size, size;
    uint32_t crc;
    uint16_t flags, method;
    bool disguised; /* its name and content make it a file, and its attributes something else */
};

struct reading {
    struct input input;
    struct zip_index *index;
    struct arena *arena;
    struct buffer scratch, directory;
    LIST_OF(struct record) records;
    uint64_t directory_offset, directory_size, directory_end;
};

/* Empty after a read error, which the record's own checks then report. */
static struct cursor view(struct reading *reading, uint64_t offset, size_t size)
{
    struct bytes data;
    input_view(&reading->input, offset, size, &reading->scratch, &data);
    return cursor_at(data, 0, false);
}

static bool has_magic(struct cursor *cursor, struct bytes magic)
{
    return bytes_equal(cursor_take(cursor, magic.size), magic);
}

static void read_end64(struct reading *reading)
{
    uint64_t locator_offset = reading->directory_end - LOCATOR_SIZE;
    struct cursor locator = view(reading, locator_offset, LOCATOR_SIZE);
    if (!has_magic(&locator, BYTES("PK\6\7")))
        return;
    cursor_skip(&locator, 4);
    /* Behind a launcher the locator's offset is wrong, but the record is right before it. */
    uint64_t places[] = {locator_offset - END64_SIZE, cursor_u64(&locator)};
    for (size_t i = 0; i < 2; i++) {
        struct cursor end = view(reading, places[i], END64_SIZE);
        if (!has_magic(&end, BYTES("PK\6\6")))
            continue;
        cursor_skip(&end, 36);
        reading->directory_size = cursor_u64(&end);
        reading->directory_offset = cursor_u64(&end);
        reading->directory_end = places[i];
        return;
    }
}

/* Gives how many bytes the end record's comment leaves over, or -1 if there is no such record. */
static int64_t find_end(struct reading *reading, size_t longest_comment)
{
    uint64_t size = reading->input.size;
    uint64_t start = size > END_SIZE + longest_comment ? size - END_SIZE - longest_comment : 0;
    struct bytes tail = view(reading, start, size - start).rest;
    for (size_t end = tail.size; end >= END_SIZE; end--) {
        struct cursor record = cursor_at(tail, end - END_SIZE, false);
        if (!has_magic(&record, BYTES("PK\5\6")))
            continue;
        cursor_skip(&record, 8);
        reading->directory_size = cursor_u32(&record);
        reading->directory_offset = cursor_u32(&record);
        reading->directory_end = start + end - END_SIZE;
        uint16_t comment_size = cursor_u16(&record);
        read_end64(reading);
        return (int64_t)bytes_from(record.rest, comment_size).size;
    }
    return -1;
}

/*
 * unzip, Python and Java look for the directory right before the end record, and take any
 * difference from its stated offset for bytes that were put before the zip. False if it is not
 * there.
 */
static bool find_start(struct reading *reading, uint64_t *start)
{
    uint64_t offset = reading->directory_end - reading->directory_size;
    struct cursor first = view(reading, offset, 4);
    if (offset > reading->directory_end || offset < reading->directory_offset ||
        !has_magic(&first, BYTES("PK\1\2")))
        return false;
    *start = offset - reading->directory_offset;
    return true;
}

bool zip_index_ends(const struct input *input)
{
    struct reading reading = {*input};
    uint64_t start;
    bool found = find_end(&reading, USUAL_COMMENT) == 0 && find_start(&reading, &start);
    buffer_free(&reading.scratch);
    return found;
}

/* libarchive believes the attributes; Python, Java and .NET write whatever has a file's name. */
static bool is_disguised(const struct record *record, bool from_unix, uint32_t attributes)
{
    uint32_t type = from_unix ? attributes >> 16 & S_IFMT : attributes & DOS_FOLDER ? S_IFDIR : 0;
    if (!record->size || bytes_ends(record->name, BYTES("/")))
        return false;
    return type == S_IFLNK ? record->size > LONGEST_LINK
                           : type != 0 && type != S_IFREG && type != S_IFIFO;
}

static void read_large_sizes(struct cursor extras, struct record *record)
{
    while (extras.rest.size >= 4) {
        uint16_t id = cursor_u16(&extras);
        struct cursor field = cursor_record(&extras, cursor_u16(&extras));
        uint64_t *values[] = {&record->size, &record->packed_size, &record->offset};
        for (size_t i = 0; id == EXTRA_ZIP64 && i < 3; i++)
            if (*values[i] == UINT32_MAX)
                *values[i] = cursor_u64(&field);
    }
}

static bool read_record(struct cursor *cursor, struct record *record, struct zip_index *index)
{
    bool valid = has_magic(cursor, BYTES("PK\1\2"));
    bool from_unix = cursor_u16(cursor) >> 8 == MADE_ON_UNIX;
    cursor_skip(cursor, 2);
    record->flags = cursor_u16(cursor);
    record->method = cursor_u16(cursor);
    cursor_skip(cursor, 4);
    record->crc = cursor_u32(cursor);
    record->packed_size = cursor_u32(cursor);
    record->size = cursor_u32(cursor);
    uint16_t name_size = cursor_u16(cursor);
    uint16_t extra_size = cursor_u16(cursor);
    uint16_t comment_size = cursor_u16(cursor);
    cursor_skip(cursor, 4);
    uint32_t attributes = cursor_u32(cursor);
    uint32_t mode = attributes >> 16;
    record->offset = cursor_u32(cursor);
    record->name = cursor_take(cursor, name_size);
    read_large_sizes(cursor_record(cursor, extra_size), record);
    cursor_skip(cursor, comment_size);
    record->disguised = is_disguised(record, from_unix, attributes);

    index->entries++;
    index->unix_modes = index->unix_modes || (from_unix && (mode & 0111) && !(mode & S_IFDIR));
    if (__builtin_add_overflow(index->unpacked_size, record->size, &index->unpacked_size))
        index->unpacked_size = UINT64_MAX;
    return valid && !cursor->failed;
}

static bool read_directory(struct reading *reading, struct error *error)
{
    struct bytes directory;
    if (find_end(reading, LONGEST_COMMENT) < 0)
        return error_set(error, "truncated: the zip's index is missing at its end, byte %" PRIu64,
                         reading->input.size);
    if (!limit_allows(LIMIT_DOCUMENT, reading->directory_size, error))
        return false;
    find_start(reading, &reading->index->start);
    input_view(&reading->input, reading->index->start + reading->directory_offset,
               reading->directory_size, &reading->directory, &directory);
    bool valid = directory.size == reading->directory_size;
    for (struct cursor cursor = cursor_at(directory, 0, false); valid && cursor.rest.size;)
        valid = read_record(&cursor, LIST_PUSH(reading->arena, &reading->records), reading->index);
    return valid || error_set(error, "the zip's index at byte %" PRIu64 " is damaged",
                              reading->directory_offset);
}

static int compare_offsets(const void *left, const void *right)
{
    const struct record *a = left;
    const struct record *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Readers that go from front to back, such as Java's ZipInputStream, unpack it all the same. */
static bool has_no_entry_between(struct reading *reading, uint64_t from, uint64_t to,
                                 struct error *error)
{
    return to < from + LOCAL_SIZE ||
           !bytes_contains(view(reading, from, LONGEST_DESCRIPTOR + 4).rest, BYTES("PK\3\4")) ||
           error_set(error, "the index does not list the entry near byte %" PRIu64, from);
}

/* `*used` is where the entry before this one ended, and moves to where this one does. */
static bool agrees_with_local(struct reading *reading, const struct record *record, uint64_t *used,
                              struct error *error)
{
    uint64_t offset = reading->index->start + record->offset;
    if (record->disguised)
        return error_set(error, "'%.*s' has content, but is marked as a folder, link or device",
                         BYTES_ARG(record->name));
    if (!has_no_entry_between(reading, *used, offset, error))
        return false;
    if (offset < *used)
        return error_set(error, "'%.*s' overlaps the entry before it", BYTES_ARG(record->name));
    struct cursor local = view(reading, offset, LOCAL_SIZE + record->name.size);
    *used = offset + LOCAL_SIZE;
    if (!has_magic(&local, BYTES("PK\3\4")))
        return true; /* damage, which libarchive reports */
    cursor_skip(&local, 2);
    uint16_t flags = cursor_u16(&local);
    uint16_t method = cursor_u16(&local);
    cursor_skip(&local, 16);
    uint16_t name_size = cursor_u16(&local);
    uint16_t extra_size = cursor_u16(&local);
    *used = offset + LOCAL_SIZE + name_size + extra_size + record->packed_size;
    if (method == DEFLATED && !((flags | record->flags) & ~PLAIN_FLAGS) &&
        record->size >= LARGE_MEMBER)
        *LIST_PUSH(reading->arena, &reading->index->deflated) =
            (struct zip_deflated){record->offset + LOCAL_SIZE + name_size + extra_size,
                                  record->packed_size, record->size, record->crc};
    return (name_size == record->name.size && bytes_equal(local.rest, record->name) &&
            method == record->method) ||
           error_set(error, "the index's '%.*s' has another name or method in its own header",
                     BYTES_ARG(record->name));
}

static bool is_layer(struct bytes name, struct bytes prefix)
{
    return bytes_starts(name, prefix) && bytes_ends(name, BYTES(".tar.zst")) &&
           !bytes_contains(name, BYTES("/"));
}

static void check_records(struct reading *reading)
{
    struct zip_index *index = reading->index;
    bool info = false;
    bool payload = false;
    uint64_t used = 0;
    LIST_SORT(&reading->records, compare_offsets);
    for (size_t i = 0; i < reading->records.count && !index->ambiguous; i++) {
        const struct record *record = &reading->records.items[i];
        index->ambiguous = !agrees_with_local(reading, record, &used, &index->ambiguity);
        info = info || is_layer(record->name, BYTES("info-"));
        payload = payload || is_layer(record->name, BYTES("pkg-"));
    }
    if (!index->ambiguous)
        index->ambiguous = !has_no_entry_between(
            reading, used, index->start + reading->directory_offset, &index->ambiguity);
    index->conda = info && payload;
}

bool zip_index_read(struct arena *arena, const struct input *input, struct zip_index *index,
                    struct error *error)
{
    struct reading reading = {*input, index, arena};
    *index = (struct zip_index){0};
    bool ok = read_directory(&reading, error);
    if (ok)
        check_records(&reading);
    buffer_free(&reading.scratch);
    buffer_free(&reading.directory);
    return ok;
}

static int compare_with_deflated(const void *offset, const void *member)
{
    uint64_t wanted = *(const uint64_t *)offset;
    uint64_t found = ((const struct zip_deflated *)member)->offset;
    return (wanted > found) - (wanted < found);
}

const struct zip_deflated *zip_index_deflated(const struct zip_index *index, uint64_t offset)
{
    if (index->ambiguous || !index->deflated.count)
        return NULL;
    return bsearch(&offset, index->deflated.items, index->deflated.count,
                   sizeof *index->deflated.items, compare_with_deflated);
}
