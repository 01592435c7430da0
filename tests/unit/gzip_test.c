/* ISA-L against zlib, on seeded random streams, whole and damaged, in chunks of every size. */
#include "formats/archive/gzip.h"
#include "formats/base/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <zlib.h>

enum { ROUNDS = 600, GZIP_WINDOW = 15 + 16, LARGEST_OUTPUT = 8 << 20 };

static unsigned short generator[3] = {1, 2, 3};

static size_t below(size_t bound)
{
    return (size_t)(erand48(generator) * (double)bound);
}

static void add_member(struct buffer *packed)
{
    struct buffer plain = {0};
    size_t alphabet = 1 + below(256);
    for (size_t left = below(20) ? below(5000) : below(700000); left; left--)
        buffer_add_byte(&plain, (uint8_t)below(alphabet));

    static uint8_t text[] = "a name";
    gz_header header = {.name = below(2) ? text : NULL,
                        .comment = below(2) ? text : NULL,
                        .extra = below(2) ? text : NULL,
                        .extra_len = 4,
                        .hcrc = (int)below(2)};
    z_stream z = {.next_in = plain.data, .avail_in = (uInt)plain.size};
    deflateInit2(&z, (int)below(10), Z_DEFLATED, GZIP_WINDOW, 1 + (int)below(9), (int)below(5));
    deflateSetHeader(&z, &header);
    z.avail_out = (uInt)plain.size * 2 + 256;
    z.next_out = buffer_reserve(packed, z.avail_out);
    ck_assert_int_eq(deflate(&z, Z_FINISH), Z_STREAM_END);
    packed->size += z.total_out;
    deflateEnd(&z);
    buffer_free(&plain);
}

static bool inflate_with_zlib(struct buffer *packed, struct buffer *out)
{
    z_stream z = {.next_in = packed->data,
                  .avail_in = (uInt)packed->size,
                  .next_out = buffer_reserve(out, LARGEST_OUTPUT),
                  .avail_out = LARGEST_OUTPUT};
    inflateInit2(&z, GZIP_WINDOW);
    int result;
    while ((result = inflate(&z, Z_FINISH)) == Z_STREAM_END && z.avail_in)
        inflateReset(&z);
    out->size = LARGEST_OUTPUT - z.avail_out;
    inflateEnd(&z);
    return result == Z_STREAM_END;
}

struct trickle {
    struct stream stream;
    struct bytes rest;
    size_t largest;
};

static struct bytes pull_trickle(struct stream *stream)
{
    struct trickle *self = (struct trickle *)stream;
    struct bytes chunk = bytes_first(self->rest, 1 + below(self->largest));
    self->rest = bytes_from(self->rest, chunk.size);
    return chunk;
}

static bool inflate_with_ours(struct bytes packed, struct buffer *out)
{
    struct trickle source = {{pull_trickle}, packed, (size_t)1 << below(18)};
    struct stream *gzip = gzip_stream(&source.stream);
    for (struct bytes chunk; (chunk = stream_next(gzip)).size;)
        buffer_add(out, chunk);
    bool ok = !gzip->failed;
    stream_free(gzip);
    return ok;
}

START_TEST(agrees_with_zlib)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct buffer packed = {0};
        struct buffer ours = {0};
        struct buffer theirs = {0};
        for (size_t members = 1 + below(3); members; members--)
            add_member(&packed);
        if (round % 3 == 1)
            packed.data[below(packed.size)] ^= (uint8_t)(1 << below(8));
        else if (round % 3 == 2)
            packed.size = 1 + below(packed.size);

        bool valid = inflate_with_zlib(&packed, &theirs);
        ck_assert_msg(inflate_with_ours(buffer_bytes(&packed), &ours) == valid, "round %d", round);
        ck_assert(!valid || bytes_equal(buffer_bytes(&ours), buffer_bytes(&theirs)));
        buffer_free(&packed);
        buffer_free(&ours);
        buffer_free(&theirs);
    }
}

Suite *gzip_suite(void)
{
    return SUITE_OF("gzip", agrees_with_zlib);
}
