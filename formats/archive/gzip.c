#include "formats/archive/gzip.h"

#include "formats/base/memory.h"

#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

/* Small enough to stay in the core's cache, large beside the 32 KiB that ISA-L copies per call. */
enum { OUTPUT_CHUNK = 512 * 1024 };
enum { HAS_CRC = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16, RESERVED_FLAGS = 0xe0 };

struct gzip {
    struct stream stream;
    struct stream *packed;
    struct bytes unread;
    uint64_t received;
    uLong header_crc;
    bool in_member;
    bool is_bare;
    uint32_t bare_crc;
    struct inflate_state state;
    uint8_t output[OUTPUT_CHUNK];
};

static bool refill(struct gzip *gzip)
{
    if (!gzip->unread.size) {
        gzip->unread = stream_next(gzip->packed);
        gzip->received += gzip->unread.size;
    }
    return gzip->unread.size > 0;
}

static bool fail(struct gzip *gzip, const char *what)
{
    if (gzip->packed->failed && !gzip->unread.size)
        stream_fail(&gzip->stream, "%s", gzip->packed->error.message);
    else
        stream_fail(&gzip->stream, "at byte %" PRIu64 " of the %s stream: %s",
                    gzip->received - gzip->unread.size, gzip->is_bare ? "deflate" : "gzip", what);
    return false;
}

/* A little-endian number from the header, which may span chunks; 0 after a failure. */
static uint32_t take(struct gzip *gzip, unsigned size)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < size; i++) {
        if (!refill(gzip))
            return fail(gzip, "truncated");
        value |= (uint32_t)gzip->unread.data[0] << (8 * i);
        gzip->header_crc = crc32(gzip->header_crc, gzip->unread.data, 1);
        gzip->unread = bytes_from(gzip->unread, 1);
    }
    return value;
}

/* ISA-L 2.30 forgets a header's flags when the header spans two calls, so it is read here. */
static bool read_header(struct gzip *gzip)
{
    gzip->header_crc = 0;
    uint32_t magic = take(gzip, 3);
    uint32_t flags = take(gzip, 1);
    if (magic != 0x088b1f || (flags & RESERVED_FLAGS))
        return fail(gzip, "something other than gzip follows");
    take(gzip, 4);
    take(gzip, 2);
    for (uint32_t extra = flags & HAS_EXTRA ? take(gzip, 2) : 0; extra; extra--)
        take(gzip, 1);
    for (uint32_t text = HAS_NAME; text <= HAS_COMMENT; text *= 2)
        while ((flags & text) && take(gzip, 1))
            continue;
    uint32_t expected = gzip->header_crc & 0xffff;
    if ((flags & HAS_CRC) && take(gzip, 2) != expected)
        return fail(gzip, "the header's checksum does not match");
    return !gzip->stream.failed;
}

static bool skip_padding(struct gzip *gzip)
{
    for (; refill(gzip); gzip->unread = bytes_from(gzip->unread, 1))
        if (gzip->unread.data[0])
            return fail(gzip, "data follows the padding at its end");
    return gzip->packed->failed && fail(gzip, "unreadable");
}

static bool end_bare(struct gzip *gzip)
{
    /* ISA-L has read ahead, and up to seven bits belong to the last byte. */
    if (gzip->state.read_in_length >= 8 || gzip->state.tmp_in_size || refill(gzip) ||
        gzip->packed->failed)
        return fail(gzip, "it ends before its declared size");
    return gzip->state.crc != gzip->bare_crc && fail(gzip, "the checksum does not match");
}

/* False at the end and on failure. */
static bool start_member(struct gzip *gzip)
{
    if (gzip->is_bare)
        return end_bare(gzip);
    if (!refill(gzip) || gzip->unread.data[0] == 0)
        return skip_padding(gzip);
    if (!read_header(gzip))
        return false;
    isal_inflate_init(&gzip->state);
    gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->in_member = true;
    return true;
}

static size_t inflate_some(struct gzip *gzip)
{
    struct inflate_state *state = &gzip->state;
    bool more = refill(gzip);
    struct bytes given = bytes_first(gzip->unread, UINT32_MAX);
    /* ISA-L takes no const, and computes with the pointer even when there is no input. */
    state->next_in = more ? (uint8_t *)given.data : gzip->output;
    state->avail_in = (uint32_t)given.size;
    state->next_out = gzip->output;
    state->avail_out = OUTPUT_CHUNK;

    int result = isal_inflate(state);
    size_t made = OUTPUT_CHUNK - state->avail_out;
    gzip->unread = bytes_from(gzip->unread, given.size - state->avail_in);
    gzip->in_member = state->block_state != ISAL_BLOCK_FINISH;
    if (result == ISAL_INCORRECT_CHECKSUM)
        fail(gzip, "the checksum does not match");
    else if (result < 0)
        return fail(gzip, "corrupt data");
    else if (gzip->in_member && !more && !made)
        fail(gzip, "truncated");
    return made;
}

static struct bytes pull(struct stream *stream)
{
    struct gzip *gzip = (struct gzip *)stream;
    size_t made = 0;
    while (!made && !stream->failed && (gzip->in_member || start_member(gzip)))
        made = inflate_some(gzip);
    return bytes_of(gzip->output, made);
}

struct stream *gzip_stream(struct stream *packed)
{
    struct gzip *gzip = memory_alloc(sizeof *gzip);
    memset(gzip, 0, offsetof(struct gzip, state));
    gzip->stream.pull = pull;
    gzip->packed = packed;
    return &gzip->stream;
}

struct stream *gzip_bare_stream(struct stream *packed, uint32_t crc)
{
    struct gzip *gzip = (struct gzip *)gzip_stream(packed);
    isal_inflate_init(&gzip->state);
    gzip->state.crc_flag = ISAL_GZIP_NO_HDR;
    gzip->in_member = gzip->is_bare = true;
    gzip->bare_crc = crc;
    return &gzip->stream;
}
