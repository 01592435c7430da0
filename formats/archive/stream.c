#include "formats/archive/stream.h"

#include "formats/base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { INPUT_CHUNK = 128 * 1024 };

struct input input_from(const struct input *input, uint64_t count)
{
    struct input rest = *input;
    rest.size -= count;
    rest.memory = bytes_from(rest.memory, count);
    rest.start += count;
    return rest;
}

struct input input_first(struct input input, uint64_t count)
{
    input.size = count;
    input.memory = bytes_first(input.memory, count);
    return input;
}

bool input_view(const struct input *input, uint64_t offset, size_t size, struct buffer *scratch,
                struct bytes *view)
{
    *view = bytes_first(bytes_from(input->memory, offset), size);
    if (!input->read_at || offset >= input->size)
        return true;
    if (size > input->size - offset)
        size = input->size - offset;
    ssize_t count =
        input->read_at(input->handle, input->start + offset, buffer_reserve(scratch, size), size);
    *view = bytes_of(scratch->data, count < 0 ? 0 : (size_t)count);
    return count >= 0;
}

static struct bytes pull(struct stream *stream)
{
    struct bytes chunk = stream->ended || stream->failed ? bytes_of(NULL, 0) : stream->pull(stream);
    stream->ended = !chunk.size;
    return chunk;
}

struct bytes stream_next(struct stream *stream)
{
    struct bytes chunk = stream->ahead.size ? stream->ahead : pull(stream);
    stream->ahead.size = 0;
    return chunk;
}

struct bytes stream_peek(struct stream *stream, size_t size)
{
    struct bytes chunk = stream_next(stream);
    if (chunk.size < size && !stream->ended) {
        struct buffer gathered = {0};
        buffer_add(&gathered, chunk);
        while (gathered.size < size && !stream->ended)
            buffer_add(&gathered, pull(stream));
        buffer_free(&stream->gathered);
        stream->gathered = gathered;
        chunk = buffer_bytes(&gathered);
    }
    stream->ahead = chunk;
    return chunk;
}

bool stream_drain(struct stream *stream)
{
    while (stream_next(stream).size)
        continue;
    return !stream->failed;
}

struct bytes stream_fail(struct stream *stream, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!stream->failed)
        vsnprintf(stream->error.message, sizeof stream->error.message, format, args);
    va_end(args);
    stream->failed = true;
    return bytes_of(NULL, 0);
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->release)
        stream->release(stream);
    buffer_free(&stream->gathered);
    free(stream);
}

struct input_stream {
    struct stream stream;
    const struct input *input;
    uint64_t offset;
    struct buffer scratch;
};

static struct bytes pull_input(struct stream *stream)
{
    struct input_stream *self = (struct input_stream *)stream;
    struct bytes chunk;
    if (!input_view(self->input, self->offset, INPUT_CHUNK, &self->scratch, &chunk))
        return stream_fail(stream, "at byte %" PRIu64 ": %s", self->offset, strerror(errno));
    self->offset += chunk.size;
    return chunk;
}

static void release_input(struct stream *stream)
{
    buffer_free(&((struct input_stream *)stream)->scratch);
}

struct stream *stream_of_input(const struct input *input)
{
    struct input_stream *self = memory_alloc(sizeof *self);
    *self = (struct input_stream){{pull_input, release_input}, input};
    return &self->stream;
}

struct watched_stream {
    struct stream stream;
    struct stream *inner;
    bool (*watch)(void *context, struct bytes chunk, struct error *error);
    void *context;
};

static struct bytes pull_watched(struct stream *stream)
{
    struct watched_stream *self = (struct watched_stream *)stream;
    struct error error;
    struct bytes chunk = stream_next(self->inner);
    if (!chunk.size && self->inner->failed)
        return stream_fail(stream, "%s", self->inner->error.message);
    if (chunk.size && !self->watch(self->context, chunk, &error))
        return stream_fail(stream, "%s", error.message);
    return chunk;
}

struct stream *stream_watched(struct stream *inner,
                              bool (*watch)(void *context, struct bytes chunk, struct error *error),
                              void *context)
{
    struct watched_stream *self = memory_alloc(sizeof *self);
    *self = (struct watched_stream){{pull_watched}, inner, watch, context};
    return &self->stream;
}
