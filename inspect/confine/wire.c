#include "inspect/confine/wire.h"

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <unistd.h>

/* A value is a head, then the bytes of a string or the items of a container. */
struct head {
    uint64_t type;
    uint64_t number; /* a size, a count, or a number's bits */
};

enum { CHUNK_SIZE = 32 * 1024, DEEPEST = JSON_PARSER_MAX_DEPTH + 64 };

struct channel {
    int fd;
    struct buffer pending;
    size_t taken;
    bool failed;
};

static void flush(struct channel *out)
{
    out->failed = out->failed || !file_write_all(out->fd, buffer_bytes(&out->pending));
    out->pending.size = 0;
}

static void put(struct channel *out, json_type type, uint64_t number, struct bytes text)
{
    struct head head = {type, number};
    buffer_add(&out->pending, bytes_of(&head, sizeof head));
    if (text.size >= CHUNK_SIZE) {
        flush(out);
        out->failed = out->failed || !file_write_all(out->fd, text);
        return;
    }
    buffer_add(&out->pending, text);
    if (out->pending.size >= CHUNK_SIZE)
        flush(out);
}

static void put_value(struct channel *out, json_t *value);

static void put_members(struct channel *out, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        struct bytes key = bytes_of(json_object_iter_key(at), json_object_iter_key_len(at));
        put(out, JSON_STRING, key.size, key);
        put_value(out, json_object_iter_value(at));
    }
}

static void put_value(struct channel *out, json_t *value)
{
    struct bytes text = {0};
    uint64_t number = 0;
    if (json_is_string(value)) {
        text = doc_bytes(value);
        number = text.size;
    } else if (json_is_real(value)) {
        memcpy(&number, &(double){json_real_value(value)}, sizeof number);
    } else {
        number = json_is_object(value)  ? json_object_size(value)
                 : json_is_array(value) ? json_array_size(value)
                                        : (uint64_t)json_integer_value(value);
    }
    put(out, json_typeof(value), number, text);
    if (json_is_object(value))
        put_members(out, value);
    for (size_t i = 0; json_is_array(value) && i < number; i++)
        put_value(out, json_array_get(value, i));
}

bool wire_write(int fd, const json_t *value)
{
    struct channel out = {.fd = fd};
    put_value(&out, (json_t *)value);
    flush(&out);
    buffer_free(&out.pending);
    return !out.failed;
}

/* The next `size` bytes, valid until the next call. Memory grows only with what really arrives. */
static const char *take(struct channel *in, uint64_t size)
{
    struct buffer *pending = &in->pending;
    if (size > pending->size - in->taken && in->taken) {
        pending->size -= in->taken;
        memmove(pending->data, pending->data + in->taken, pending->size);
        in->taken = 0;
    }
    while (size > pending->size - in->taken) {
        ssize_t count =
            TEMP_FAILURE_RETRY(read(in->fd, buffer_reserve(pending, CHUNK_SIZE), CHUNK_SIZE));
        if (count <= 0)
            return NULL;
        pending->size += (size_t)count;
    }
    in->taken += size;
    return (const char *)pending->data + in->taken - size;
}

static bool take_head(struct channel *in, struct head *head)
{
    const char *raw = take(in, sizeof *head);
    if (raw)
        memcpy(head, raw, sizeof *head);
    return raw != NULL;
}

static json_t *take_value(struct channel *in, unsigned depth);

static bool take_member(struct channel *in, json_t *object, unsigned depth)
{
    struct head head;
    const char *key = take_head(in, &head) ? take(in, head.number) : NULL;
    if (!key)
        return false;
    /* Reading the value may move the buffer, so the key is set aside first. */
    char small[64];
    struct buffer large = {0};
    void *copy = head.number <= sizeof small ? (void *)small : buffer_reserve(&large, head.number);
    memcpy(copy, key, head.number);
    bool ok = json_object_setn_new_nocheck(object, copy, head.number, take_value(in, depth)) == 0;
    buffer_free(&large);
    return ok;
}

static json_t *take_container(struct channel *in, struct head head, unsigned depth)
{
    json_t *container = head.type == JSON_ARRAY ? json_array() : json_object();
    for (uint64_t i = 0; i < head.number; i++) {
        if (head.type == JSON_ARRAY ? json_array_append_new(container, take_value(in, depth)) != 0
                                    : !take_member(in, container, depth)) {
            json_decref(container);
            return NULL;
        }
    }
    return container;
}

static json_t *take_value(struct channel *in, unsigned depth)
{
    struct head head;
    double real;
    if (depth > DEEPEST || !take_head(in, &head))
        return NULL;
    switch (head.type) {
    case JSON_OBJECT:
    case JSON_ARRAY:
        return take_container(in, head, depth + 1);
    case JSON_STRING:
        return json_stringn_nocheck(take(in, head.number), head.number);
    case JSON_INTEGER:
        return json_integer((json_int_t)head.number);
    case JSON_REAL:
        memcpy(&real, &head.number, sizeof real);
        return json_real(real);
    case JSON_NULL:
        return json_null();
    default:
        return json_boolean(head.type == JSON_TRUE);
    }
}

json_t *wire_read(int fd)
{
    struct channel in = {.fd = fd};
    json_t *value = take_value(&in, 0);
    buffer_free(&in.pending);
    return value;
}
