#include "formats/archive/unpacker.h"

#include "formats/archive/gzip.h"
#include "formats/base/memory.h"
#include "formats/base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEEKABLE_CHUNK = 64 * 1024 };

struct unpacker {
    struct stream body; /* first, so that a decompressor is an unpacker seen as a stream */
    struct archive *archive;
    enum kind kind;
    bool opened;
    struct entry held; /* follows the report of its damaged header */
    bool holding;

    struct stream *stream;
    const struct input *input;
    int64_t input_offset;
    struct buffer scratch;

    /* A sparse file arrives as blocks with holes between them. */
    struct bytes block;
    uint64_t block_offset, body_offset, body_size;
    bool last_block;
};

static la_ssize_t read_stream(struct archive *archive, void *context, const void **data)
{
    struct stream *stream = ((struct unpacker *)context)->stream;
    struct bytes chunk = stream_next(stream);
    (void)archive;
    *data = chunk.data;
    return !chunk.size && stream->failed ? ARCHIVE_FATAL : (la_ssize_t)chunk.size;
}

static la_ssize_t read_input(struct archive *archive, void *context, const void **data)
{
    struct unpacker *self = context;
    struct bytes chunk;
    if (!input_view(self->input, (uint64_t)self->input_offset, SEEKABLE_CHUNK, &self->scratch,
                    &chunk)) {
        archive_set_error(archive, errno, "%s", strerror(errno));
        return ARCHIVE_FATAL;
    }
    self->input_offset += (int64_t)chunk.size;
    *data = chunk.data;
    return (la_ssize_t)chunk.size;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    struct unpacker *self = context;
    int64_t base = whence == SEEK_CUR   ? self->input_offset
                   : whence == SEEK_END ? (int64_t)self->input->size
                                        : 0;
    (void)archive;
    if (__builtin_add_overflow(base, offset, &offset) || offset < 0)
        return ARCHIVE_FATAL;
    self->input_offset = offset;
    return offset;
}

/* What the stream underneath says is the cause; libarchive would only call it truncated. */
static void explain(struct unpacker *self, struct error *error)
{
    const char *cause = archive_error_string(self->archive);
    if (archive_errno(self->archive) == ENOMEM && !cause)
        memory_exhausted();
    if (self->stream && self->stream->failed && self->stream->ended)
        *error = self->stream->error;
    else
        error_set(error, "near byte %" PRId64 " of the %s data: %.*s",
                  self->opened ? archive_filter_bytes(self->archive, -1) : 0, kind_name(self->kind),
                  BYTES_ARG(bytes_trim(bytes_str(cause ? cause : "truncated or damaged"))));
}

static bool next_block(struct unpacker *self)
{
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int result = archive_read_data_block(self->archive, &data, &size, &offset);
    if (result != ARCHIVE_OK && result != ARCHIVE_EOF) {
        explain(self, &self->body.error);
        self->body.failed = true;
        return false;
    }
    self->last_block = result == ARCHIVE_EOF;
    self->block = bytes_of(data, self->last_block ? 0 : size);
    self->block_offset = self->last_block ? self->body_size : size ? (uint64_t)offset : 0;
    return true;
}

static struct bytes pull_body(struct stream *stream)
{
    static uint8_t zeros[64 * 1024];
    struct unpacker *self = (struct unpacker *)stream;
    while (!self->block.size && !self->last_block)
        if (!next_block(self))
            return bytes_of(NULL, 0);

    struct bytes chunk = self->block;
    if (self->body_offset < self->block_offset)
        chunk = bytes_first(bytes_of(zeros, sizeof zeros), self->block_offset - self->body_offset);
    else
        self->block.size = 0;
    self->body_offset += chunk.size;
    return chunk;
}

static void release(struct stream *stream)
{
    struct unpacker *self = (struct unpacker *)stream;
    archive_read_free(self->archive);
    buffer_free(&self->scratch);
}

static struct unpacker *unpacker_new(enum kind kind, int (*support)(struct archive *))
{
    struct unpacker *self = memory_alloc(sizeof *self);
    *self = (struct unpacker){{pull_body, release}, archive_read_new(), kind};
    if (!self->archive)
        memory_exhausted();
    /* ARCHIVE_WARN means that libarchive would start an outside program. */
    if (support(self->archive) != ARCHIVE_OK)
        stream_fail(&self->body, "this system's libarchive cannot read %s itself", kind_name(kind));
    archive_read_set_callback_data(self->archive, self);
    return self;
}

static struct unpacker *reading_stream(struct unpacker *self, struct stream *stream)
{
    self->stream = stream;
    archive_read_set_read_callback(self->archive, read_stream);
    return self;
}

struct unpacker *unpacker_of_stream(enum kind kind, struct stream *stream)
{
    return reading_stream(unpacker_new(kind, kind == KIND_DEB   ? archive_read_support_format_ar
                                             : kind == KIND_RPM ? archive_read_support_format_cpio
                                                                : archive_read_support_format_tar),
                          stream);
}

struct unpacker *unpacker_of_input(enum kind kind, const struct input *input)
{
    struct unpacker *self =
        unpacker_new(kind, kind == KIND_7Z ? archive_read_support_format_7zip
                                           : archive_read_support_format_zip_seekable);
    self->input = input;
    archive_read_set_read_callback(self->archive, read_input);
    archive_read_set_seek_callback(self->archive, seek_input);
    return self;
}

void unpacker_free(struct unpacker *unpacker)
{
    stream_free(&unpacker->body);
}

static enum entry_type type_of(struct archive_entry *raw)
{
    if (archive_entry_hardlink(raw))
        return ENTRY_HARDLINK;
    switch (archive_entry_filetype(raw)) {
    case AE_IFDIR:
        return ENTRY_DIRECTORY;
    case AE_IFLNK:
        return ENTRY_SYMLINK;
    case AE_IFREG:
    case 0:
        return ENTRY_FILE;
    default:
        return ENTRY_SPECIAL;
    }
}

static void describe(struct unpacker *self, struct archive_entry *raw, struct entry *entry)
{
    const char *hardlink = archive_entry_hardlink(raw);
    bool sized = archive_entry_size_is_set(raw) && archive_entry_size(raw) >= 0;
    *entry = (struct entry){
        .type = type_of(raw),
        .path = bytes_str(archive_entry_pathname(raw)),
        .link = bytes_str(hardlink ? hardlink : archive_entry_symlink(raw)),
        .size = sized ? (uint64_t)archive_entry_size(raw) : ENTRY_SIZE_UNKNOWN,
        .offset = unpacker_position(self),
        .mode = archive_entry_perm(raw) & 07777,
        /* libarchive makes up a mode for a zip or 7z from Windows, and does not say so. */
        .mode_known = self->stream != NULL,
    };
    buffer_free(&self->body.gathered);
    self->body = (struct stream){pull_body, release};
    self->block.size = self->block_offset = self->body_offset = 0;
    self->last_block = false;
    self->body_size = sized && archive_entry_sparse_count(raw) ? entry->size : 0;
}

enum unpacked unpacker_next(struct unpacker *unpacker, struct entry *entry, struct error *error)
{
    if (!unpacker->opened && unpacker->body.failed) {
        *error = unpacker->body.error;
        return UNPACKED_FAILURE;
    }
    if (unpacker->holding) {
        unpacker->holding = false;
        *entry = unpacker->held;
        return UNPACKED_ENTRY;
    }
    unpacker->opened = unpacker->opened || archive_read_open1(unpacker->archive) == ARCHIVE_OK;

    /* Zip and 7z names need UTF-8. A tar's stay as they are only in the C locale. */
    locale_t outer = uselocale(unpacker->input ? text_locale() : (locale_t)0);
    struct archive_entry *raw = NULL;
    int result =
        unpacker->opened ? archive_read_next_header(unpacker->archive, &raw) : ARCHIVE_FATAL;
    struct bytes warning = bytes_str(archive_error_string(unpacker->archive));
    bool usable = result == ARCHIVE_OK || (result == ARCHIVE_WARN && archive_entry_pathname(raw) &&
                                           !bytes_contains(warning, BYTES("nconsistent")));
    if (usable)
        describe(unpacker, raw, entry);
    uselocale(outer);

    if (result == ARCHIVE_EOF)
        return UNPACKED_END;
    /* Only a warning about a name's encoding is harmless. Others tell of a dropped name or size. */
    if (usable && (result == ARCHIVE_OK || bytes_contains(warning, BYTES("current locale"))))
        return UNPACKED_ENTRY;
    if (usable) {
        unpacker->held = *entry;
        unpacker->holding = true;
    }
    explain(unpacker, error);
    return result == ARCHIVE_FATAL ? UNPACKED_FAILURE : UNPACKED_DAMAGE;
}

struct stream *unpacker_body(struct unpacker *unpacker)
{
    return &unpacker->body;
}

uint64_t unpacker_position(struct unpacker *unpacker)
{
    return unpacker->opened ? (uint64_t)archive_filter_bytes(unpacker->archive, 0) : 0;
}

struct stream *unpacker_decompress(enum kind kind, struct stream *packed)
{
    int (*filter)(struct archive *) = kind == KIND_XZ      ? archive_read_support_filter_xz
                                      : kind == KIND_BZIP2 ? archive_read_support_filter_bzip2
                                      : kind == KIND_ZSTD  ? archive_read_support_filter_zstd
                                      : kind == KIND_RPM   ? archive_read_support_filter_rpm
                                                           : NULL;
    if (!filter)
        return kind == KIND_GZIP ? gzip_stream(packed) : NULL;

    struct unpacker *self = reading_stream(unpacker_new(kind, filter), packed);
    archive_read_support_format_raw(self->archive);
    archive_read_support_format_empty(self->archive);
    struct entry entry;
    struct error error;
    enum unpacked result = unpacker_next(self, &entry, &error);
    if (result == UNPACKED_END)
        self->body.ended = true;
    else if (result != UNPACKED_ENTRY)
        stream_fail(&self->body, "%s", error.message);
    else if (archive_filter_count(self->archive) < 2)
        stream_fail(&self->body, "at byte 0: not valid %s data", kind_name(kind));
    return &self->body;
}
