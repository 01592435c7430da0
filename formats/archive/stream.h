/* Bytes that arrive in chunks. A failure ends a stream, and stays in it for its owner to report. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/error.h"

#include <sys/types.h>

/* Bytes that can be read at any offset: `memory`, or else whatever `read_at` reads. */
struct input {
    uint64_t size;
    struct bytes memory;
    ssize_t (*read_at)(int handle, uint64_t offset, void *room, size_t size);
    int handle;
    uint64_t start; /* where `read_at` finds the first byte */
};

/* The same bytes without the first `count`, which must not be more than there are. */
struct input input_from(const struct input *input, uint64_t count);
/* Only the first `count`, likewise. */
struct input input_first(struct input input, uint64_t count);

/* Up to `size` bytes, borrowed from the input or from `scratch`. False with errno set. */
bool input_view(const struct input *input, uint64_t offset, size_t size, struct buffer *scratch,
                struct bytes *view);

/* The first member of each kind of stream. */
struct stream {
    /* The next chunk, valid until the next call; empty at the end, or after stream_fail. */
    struct bytes (*pull)(struct stream *stream);
    void (*release)(struct stream *stream); /* may be NULL */
    struct bytes ahead;
    struct buffer gathered;
    bool ended;
    bool failed;
    struct error error;
};

/* Empty at the end and on failure. */
struct bytes stream_next(struct stream *stream);
/* At least the first `size` bytes, if there are so many, which stream_next still gives. */
struct bytes stream_peek(struct stream *stream, size_t size);
/* Reads to the end, so that checksums there are checked. False if the stream has failed. */
bool stream_drain(struct stream *stream);
/* Only the first failure is kept. Returns an empty chunk. */
struct bytes stream_fail(struct stream *stream, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Releases and frees it, but not a stream that it reads from. Accepts NULL. */
void stream_free(struct stream *stream);

/* `input` must outlive the stream. */
struct stream *stream_of_input(const struct input *input);

/*
 * Passes `inner` through, showing each chunk to `watch`, which fails the stream by returning false.
 */
struct stream *stream_watched(struct stream *inner,
                              bool (*watch)(void *context, struct bytes chunk, struct error *error),
                              void *context);
