/* Peels an input: compression, then the container, then a deb's or conda package's layers. */
#include "formats/archive/npm_tar.h"
#include "formats/archive/zip_index.h"
#include "inspect/scan/intake.h"
#include "inspect/scan/read_entries.h"
#include "inspect/scan/rules.h"

#include <inttypes.h>

enum { DEB_CONTROL = 1, DEB_DATA = 2 };
enum { TAR_RECORD_SIZE = 20 * TAR_BLOCK_SIZE, JMOD_MAGIC_SIZE = 4 };

/* A stream with its compression taken off. */
struct plain {
    struct stream *stream;
    enum kind compression; /* KIND_EMPTY for none */
    struct stream *decompressor, *counted;
};

static struct plain plain_open_as(struct reader *reader, struct stream *packed, enum kind kind)
{
    struct plain plain = {packed};
    if (kind >= KIND_GZIP && kind <= KIND_ZSTD) {
        plain.compression = kind;
        plain.decompressor = unpacker_decompress(kind, packed);
        plain.counted = stream_watched(plain.decompressor, budget_watch, &reader->state->budget);
        plain.stream = plain.counted;
    }
    return plain;
}

static struct plain plain_open(struct reader *reader, struct stream *packed)
{
    return plain_open_as(reader, packed, kind_of(stream_peek(packed, KIND_HEAD_SIZE)));
}

static void plain_close(struct plain *plain)
{
    stream_free(plain->counted);
    stream_free(plain->decompressor);
}

/* npm's reader runs beside libarchive, to find what is hidden and to recognise a package. */
struct second_look {
    struct npm_traits *traits;
    struct npm_tar tar;
    uint64_t last_offset;
    struct buffer last_path;
};

static bool look(void *context, struct bytes chunk, struct error *error)
{
    struct second_look *second = context;
    (void)error;
    for (enum npm_event event; (event = npm_tar_next(&second->tar, &chunk)) != NPM_NEEDS_MORE;) {
        if (event != NPM_ENTRY)
            continue;
        if (second->traits && !second->tar.ended)
            npm_traits_add(second->traits, &second->tar.entry);
        second->last_offset = second->tar.entry.offset;
        second->last_path.size = 0;
        buffer_add(&second->last_path, second->tar.entry.path);
    }
    return true;
}

static void read_tar(struct walk *walk, const struct plain *plain, struct npm_traits *traits)
{
    struct second_look second = {traits};
    struct stream *stream = stream_watched(plain->stream, look, &second);
    struct unpacker *unpacker = unpacker_of_stream(KIND_TAR, stream);
    bool intact;
    walk_entries(walk, unpacker, &intact);
    uint64_t end = unpacker_position(unpacker);
    unpacker_free(unpacker);

    if (!reader_has_stopped(walk->reader) && !stream_drain(stream) && intact) {
        reader_damage(walk->reader, NULL, stream->error.message);
    } else if (intact && second.last_offset > end) {
        reader_hidden_entry(walk->reader, &(struct entry){.path = buffer_bytes(&second.last_path),
                                                          .offset = second.last_offset});
    } else if (intact && !plain->compression && !second.tar.saw_null_block && !second.tar.ended) {
        /* Without a compressor's checksum, only the end marker shows that nothing is missing. */
        struct error error;
        error_set(&error, "truncated: no end marker at byte %" PRIu64 " of the tar data", end);
        reader_damage(walk->reader, NULL, error.message);
    }
    stream_free(stream);
    npm_tar_free(&second.tar);
    buffer_free(&second.last_path);
}

static void read_layer(const struct walk *outer, struct stream *body, const char *prefix)
{
    struct plain plain = plain_open(outer->reader, body);
    read_tar(&(struct walk){outer->reader, prefix}, &plain, NULL);
    plain_close(&plain);
}

static bool claim_deb_layer(struct walk *walk, const struct entry *entry, struct stream *body)
{
    unsigned layer = bytes_starts(entry->path, BYTES("control.tar")) ? DEB_CONTROL
                     : bytes_starts(entry->path, BYTES("data.tar"))  ? DEB_DATA
                                                                     : 0;
    if (walk->claimed & layer)
        contents_finding(walk->reader->contents, ARCHIVE_READERS_DIFFER, NULL,
                         "holds a second %.*s, which dpkg would not read", BYTES_ARG(entry->path));
    else if (layer)
        read_layer(walk, body, layer == DEB_CONTROL ? "DEBIAN/" : NULL);
    walk->claimed |= layer;
    return layer || bytes_is(entry->path, "debian-binary");
}

static bool claim_conda_layer(struct walk *walk, const struct entry *entry, struct stream *body)
{
    bool is_layer = bytes_ends(entry->path, BYTES(".tar.zst"));
    if (is_layer)
        read_layer(walk, body, NULL);
    return is_layer || bytes_is(entry->path, "metadata.json");
}

/* Frees the unpacker. True if there was no damage; `*count` may be NULL. */
static bool read_all(struct walk *walk, struct unpacker *unpacker, uint64_t *count)
{
    bool intact;
    uint64_t entries = walk_entries(walk, unpacker, &intact);
    if (count)
        *count = entries;
    unpacker_free(unpacker);
    return intact;
}

static void read_deb(struct reader *reader, struct stream *stream)
{
    struct walk walk = {reader, "DEBIAN/", .claim = claim_deb_layer};
    reader_identify(reader, CONTAINER_DEB, "deb");
    if (read_all(&walk, unpacker_of_stream(KIND_DEB, stream), NULL) &&
        walk.claimed != (DEB_CONTROL | DEB_DATA))
        reader_damage(reader, NULL, "truncated: control.tar or data.tar is missing at its end");
}

static void read_rpm(struct reader *reader, struct stream *stream)
{
    struct stream *payload = unpacker_decompress(KIND_RPM, stream);
    struct plain plain = plain_open(reader, payload);
    reader_identify(reader, CONTAINER_RPM, "rpm");
    if (read_all(&(struct walk){reader}, unpacker_of_stream(KIND_RPM, plain.stream), NULL) &&
        !stream_drain(plain.stream))
        reader_damage(reader, NULL, plain.stream->error.message);
    report_not_checked(reader->contents->notes,
                       "An rpm's header was not read: its scriptlets, dependencies and signature.");
    plain_close(&plain);
    stream_free(payload);
}

static void read_zip(struct reader *reader, const struct input *input, struct arena *scratch)
{
    struct zip_index index;
    struct error error;
    bool indexed = zip_index_read(scratch, input, &index, &error);
    reader_identify(reader, index.conda ? CONTAINER_CONDA : CONTAINER_ZIP,
                    index.conda ? "conda" : "zip");
    if (!indexed)
        reader_damage(reader, NULL, error.message);
    if (index.ambiguous)
        contents_finding(reader->contents, ARCHIVE_READERS_DIFFER, NULL, "%s",
                         index.ambiguity.message);
    if (index.start > JMOD_MAGIC_SIZE && !reader->contents->outer)
        report_not_checked(reader->contents->notes,
                           "The %" PRIu64 " bytes before the zip were not read.", index.start);
    if (!indexed || !index.entries ||
        !reader_expect(reader, NULL, index.entries, index.unpacked_size))
        return;

    struct input zip = input_from(input, index.start);
    struct walk walk = {reader,           NULL,
                        index.unix_modes, index.conda ? claim_conda_layer : NULL,
                        .index = &index,  .zip = &zip};
    uint64_t count;
    if (read_all(&walk, unpacker_of_input(KIND_ZIP, &zip), &count) && count != index.entries) {
        error_set(&error, "the index lists %" PRIu64 " entries, but %" PRIu64 " could be read",
                  index.entries, count);
        reader_damage(reader, NULL, error.message);
    }
}

static void read_lone_file(struct reader *reader, const struct plain *plain, uint64_t size,
                           struct bytes name)
{
    enum kind kind = kind_of(stream_peek(plain->stream, KIND_HEAD_SIZE));
    size_t ending = bytes_after_last(name, '.').size + 1;
    if (plain->compression && ending < name.size)
        name.size -= ending;
    reader_identify(reader, CONTAINER_FILE,
                    kind_name(plain->compression ? plain->compression : kind));

    struct item *item = contents_item(reader->contents, name);
    item->member.mode = reader->contents->outer ? 0644 : reader->state->opened.st_mode & 0777;
    if (!budget_add_entry(&reader->state->budget, name) ||
        !intake_stream(reader, item, plain->compression ? ENTRY_SIZE_UNKNOWN : size, plain->stream))
        return;
    contents_place(reader->contents, item);
    if (!reader->contents->outer && !kind_is_native(kind) && !kind_is_archive(kind))
        contents_finding(reader->contents, ARCHIVE_UNREADABLE, NULL,
                         "from byte 0 this is %s, not an archive or binary that assay reads",
                         kind == KIND_OPAQUE ? "another kind of archive" : kind_name(kind));
}

static const char *tar_format(struct reader *reader, const struct plain *plain)
{
    return plain->compression
               ? arena_printf(reader->contents->arena, "tar+%s", kind_name(plain->compression))
               : "tar";
}

/* node-tar's own test. Whatever fails it is a plain tar to npm, however it starts. */
static enum kind compression_for_npm(struct stream *stream)
{
    struct bytes head = stream_peek(stream, KIND_HEAD_SIZE);
    return bytes_starts(head, BYTES("\x1f\x8b")) ? KIND_GZIP
           : kind_of(head) == KIND_ZSTD          ? KIND_ZSTD
                                                 : KIND_EMPTY;
}

static void read_as_npm(struct reader *reader, struct stream *stream)
{
    struct plain plain = plain_open_as(reader, stream, compression_for_npm(stream));
    reader_identify(reader, CONTAINER_NPM, tar_format(reader, &plain));
    read_npm(reader, plain.stream);
    plain_close(&plain);
}

/* Only an end marker and its padding. More zeros than that are a download that never came. */
static bool is_empty_tar(struct stream *stream)
{
    struct bytes head = stream_peek(stream, TAR_RECORD_SIZE + 1);
    return head.size > TAR_BLOCK_SIZE && head.size <= TAR_RECORD_SIZE &&
           head.size % TAR_BLOCK_SIZE == 0 && !head.data[0] &&
           memcmp(head.data, head.data + 1, head.size - 1) == 0;
}

static void read_sequential(struct reader *reader, struct stream *stream, uint64_t size,
                            struct bytes name)
{
    bool outermost = !reader->contents->outer;
    enum kind for_npm = compression_for_npm(stream);
    struct plain plain = plain_open(reader, stream);
    if (kind_of(stream_peek(plain.stream, KIND_HEAD_SIZE)) == KIND_TAR ||
        (outermost && is_empty_tar(plain.stream))) {
        reader_identify(reader, CONTAINER_TAR, tar_format(reader, &plain));
        read_tar(&(struct walk){reader}, &plain,
                 outermost && plain.compression == for_npm ? &reader->state->traits : NULL);
    } else {
        read_lone_file(reader, &plain, size, name);
    }
    plain_close(&plain);
}

void read_archive(struct reader *reader, const struct input *input, struct bytes name)
{
    struct stream *stream = stream_of_input(input);
    enum kind kind = kind_of(stream_peek(stream, KIND_HEAD_SIZE));
    bool outermost = !reader->contents->outer;
    /* A self-extracting binary is a member first, and its zip is then a nested archive. */
    if (!kind_is_archive(kind) && !(outermost && kind_is_native(kind)) && zip_index_ends(input))
        kind = KIND_ZIP;

    if (outermost && reader->state->as_npm) {
        read_as_npm(reader, stream);
    } else if (kind == KIND_ZIP) {
        struct arena scratch = {0};
        read_zip(reader, input, &scratch);
        arena_free(&scratch);
    } else if (kind == KIND_7Z) {
        reader_identify(reader, CONTAINER_7Z, "7z");
        read_all(&(struct walk){reader}, unpacker_of_input(KIND_7Z, input), NULL);
    } else if (kind == KIND_DEB) {
        read_deb(reader, stream);
    } else if (kind == KIND_RPM) {
        read_rpm(reader, stream);
    } else {
        read_sequential(reader, stream, input->size, name);
    }
    stream_free(stream);
}
