/*
 * libarchive, with only the format or filter that a caller asks for, and none that starts a
 * program.
 */
#pragma once

#include "formats/archive/entry.h"
#include "formats/archive/stream.h"
#include "formats/kind.h"

/* What KIND_GZIP, KIND_XZ, KIND_BZIP2 or KIND_ZSTD holds, or an rpm's payload; otherwise NULL. */
struct stream *unpacker_decompress(enum kind kind, struct stream *packed);

/* KIND_TAR, KIND_DEB (its ar layer), or KIND_RPM (its cpio payload). */
struct unpacker *unpacker_of_stream(enum kind kind, struct stream *stream);
/* KIND_ZIP or KIND_7Z. */
struct unpacker *unpacker_of_input(enum kind kind, const struct input *input);
void unpacker_free(struct unpacker *unpacker);

enum unpacked {
    UNPACKED_ENTRY,
    UNPACKED_END,
    UNPACKED_DAMAGE, /* one entry or block is lost; more may follow */
    UNPACKED_FAILURE,
};

enum unpacked unpacker_next(struct unpacker *unpacker, struct entry *entry, struct error *error);
/* The current entry's content. Borrowed, until the next entry. */
struct stream *unpacker_body(struct unpacker *unpacker);
/* How much of the stream has been used. */
uint64_t unpacker_position(struct unpacker *unpacker);
