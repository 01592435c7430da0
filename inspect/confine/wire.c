#include "inspect/confine/wire.h"

#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <unistd.h>

enum { CHUNK_SIZE = 32 * 1024 };

struct sending {
    int fd;
    struct buffer pending;
    bool failed;
};

static void flush(struct sending *out)
{
    out->failed = out->failed || !file_write_all(out->fd, buffer_bytes(&out->pending));
    out->pending.size = 0;
}

static void put_string(struct sending *out, struct bytes text)
{
    pack_head(&out->pending, JSON_STRING, text.size);
    if (text.size >= CHUNK_SIZE) {
        flush(out);
        out->failed = out->failed || !file_write_all(out->fd, text);
        return;
    }
    buffer_add(&out->pending, text);
    if (out->pending.size >= CHUNK_SIZE)
        flush(out);
}

static void put_value(struct sending *out, json_t *value);

static void put_container(struct sending *out, json_t *container)
{
    pack_open(&out->pending, json_typeof(container));
    for (size_t i = 0, count = json_array_size(container); i < count; i++)
        put_value(out, json_array_get(container, i));
    for (void *at = json_object_iter(container); at; at = json_object_iter_next(container, at)) {
        put_string(out, bytes_of(json_object_iter_key(at), json_object_iter_key_len(at)));
        put_value(out, json_object_iter_value(at));
    }
    pack_close(&out->pending);
}

static void put_value(struct sending *out, json_t *value)
{
    if (json_is_string(value)) {
        put_string(out, doc_bytes(value));
    } else if (json_is_array(value) || json_is_object(value)) {
        put_container(out, value);
    } else {
        uint64_t number = (uint64_t)json_integer_value(value);
        if (json_is_real(value))
            memcpy(&number, &(double){json_real_value(value)}, sizeof number);
        pack_head(&out->pending, json_typeof(value), number);
    }
}

bool wire_write(int fd, const json_t *value)
{
    struct sending out = {.fd = fd};
    put_value(&out, (json_t *)value);
    flush(&out);
    buffer_free(&out.pending);
    return !out.failed;
}

struct receiving {
    struct unpacking unpacking;
    int fd;
    struct buffer pending; /* ends with the unpacking's `rest` */
};

static bool receive(struct unpacking *unpacking)
{
    struct receiving *in = (struct receiving *)unpacking;
    struct buffer *pending = &in->pending;
    if (unpacking->rest.size < pending->size)
        memmove(pending->data, unpacking->rest.data, unpacking->rest.size);
    pending->size = unpacking->rest.size;
    ssize_t count =
        TEMP_FAILURE_RETRY(read(in->fd, buffer_reserve(pending, CHUNK_SIZE), CHUNK_SIZE));
    pending->size += count > 0 ? (size_t)count : 0;
    unpacking->rest = buffer_bytes(pending);
    return count > 0;
}

json_t *wire_read(int fd)
{
    struct receiving in = {{.extend = receive}, fd};
    json_t *value = packed_value(&in.unpacking);
    buffer_free(&in.pending);
    return value;
}
