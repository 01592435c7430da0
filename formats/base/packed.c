#include "formats/base/packed.h"

#include "formats/base/doc.h"
#include "formats/base/text.h"

/* An item is its type, a number of one byte or of LONG and eight more, and a string's bytes. */
enum {
    SEAL = 0xff,
    LONG = PACKED_LONG,
    SHORT_HEAD = PACKED_HEAD,
    LONG_HEAD = SHORT_HEAD + sizeof(uint64_t)
};
enum { DEEPEST = JSON_PARSER_MAX_DEPTH + 64, USUAL_KEY = 64 };

void pack_head(struct buffer *out, json_type type, uint64_t number)
{
    uint8_t *head = buffer_reserve(out, LONG_HEAD);
    head[0] = (uint8_t)type;
    head[1] = number < LONG ? (uint8_t)number : LONG;
    memcpy(head + SHORT_HEAD, &number, sizeof number);
    out->size += number < LONG ? SHORT_HEAD : LONG_HEAD;
}

void pack_open(struct buffer *out, json_type container)
{
    pack_head(out, container, 0);
}

void pack_close(struct buffer *out)
{
    pack_head(out, (json_type)PACKED_END, 0);
}

void pack_begin(struct buffer *out, json_type container)
{
    out->size = 0;
    buffer_add_byte(out, SEAL);
    pack_open(out, container);
}

json_t *pack_end(struct buffer *out)
{
    pack_close(out);
    return json_stringn_nocheck((const char *)out->data, out->size);
}

void pack_word(struct buffer *out, struct bytes text)
{
    pack_head(out, JSON_STRING, text.size);
    buffer_add(out, text);
}

void pack_text(struct buffer *out, struct bytes text)
{
    if (text_is_valid(text)) {
        pack_word(out, text);
        return;
    }
    struct buffer repaired = {0};
    text_repair(&repaired, text);
    pack_word(out, buffer_bytes(&repaired));
    buffer_free(&repaired);
}

bool packed_open(const json_t *value, struct unpacking *in)
{
    *in = (struct unpacking){doc_bytes(value)};
    return bytes_consume(&in->rest, bytes_of(&(uint8_t){SEAL}, 1));
}

/* Memory grows only with what really arrives, whatever `size` says. */
static inline const uint8_t *take(struct unpacking *in, uint64_t size)
{
    while (!in->failed && size > in->rest.size)
        in->failed = !in->extend || !in->extend(in);
    if (in->failed)
        return NULL;
    in->rest = bytes_of(in->rest.data + size, in->rest.size - size);
    return in->rest.data - size;
}

struct packed_item packed_next_any(struct unpacking *in)
{
    const uint8_t *head = take(in, SHORT_HEAD);
    struct packed_item item = {head ? head[0] : PACKED_END, head ? head[1] : 0};
    if (item.number == LONG && (head = take(in, sizeof item.number)))
        memcpy(&item.number, head, sizeof item.number);
    if (item.type == JSON_STRING)
        item.text = bytes_of(take(in, item.number), item.number);
    in->depth += item.type == JSON_ARRAY || item.type == JSON_OBJECT;
    in->depth -= item.type == PACKED_END;
    in->failed |= item.type > PACKED_END || in->depth > DEEPEST;
    return in->failed ? (struct packed_item){PACKED_END} : item;
}

static void skip_value(struct unpacking *in)
{
    size_t depth = in->depth;
    packed_next(in);
    while (in->depth > depth && !in->failed)
        packed_next(in);
}

static void read_members(struct unpacking *in, json_t *object)
{
    for (struct packed_item key; (key = packed_next(in)).type != PACKED_END;) {
        /* Reading the value may move the bytes, so the key is set aside first. */
        char small[USUAL_KEY];
        struct buffer large = {0};
        size_t size = key.text.size;
        void *copy = size <= sizeof small ? (void *)small : buffer_reserve(&large, size);
        if (size)
            memcpy(copy, key.text.data, size);
        json_t *value = key.type == JSON_STRING ? packed_value(in) : NULL;
        if (json_object_setn_new_nocheck(object, copy, size, value) != 0)
            in->failed = true;
        buffer_free(&large);
    }
}

static json_t *read_container(struct unpacking *in, json_t *container)
{
    if (json_is_object(container))
        read_members(in, container);
    else
        for (json_t *item; (item = packed_value(in));)
            json_array_append_new(container, item);
    if (!in->failed)
        return container;
    json_decref(container);
    return NULL;
}

json_t *packed_value(struct unpacking *in)
{
    struct packed_item item = packed_next(in);
    double real;
    json_t *number;
    switch (item.type) {
    case JSON_OBJECT:
        return read_container(in, json_object());
    case JSON_ARRAY:
        return read_container(in, json_array());
    case JSON_STRING:
        return json_stringn_nocheck((const char *)item.text.data, item.text.size);
    case JSON_INTEGER:
        return json_integer((json_int_t)item.number);
    case JSON_REAL:
        number = json_real(*(double *)memcpy(&real, &item.number, sizeof real));
        in->failed |= !number;
        return number;
    case JSON_NULL:
        return json_null();
    case PACKED_END:
        return NULL;
    default:
        return json_boolean(item.type == JSON_TRUE);
    }
}

json_t *packed_with_first(const json_t *sealed, struct bytes text)
{
    struct unpacking in;
    struct buffer out = {0};
    packed_open(sealed, &in);
    pack_begin(&out, packed_next(&in).type);
    pack_word(&out, packed_next(&in).text);
    pack_text(&out, text);
    skip_value(&in);
    buffer_add(&out, bytes_first(in.rest, in.rest.size - SHORT_HEAD));
    json_t *copy = pack_end(&out);
    buffer_free(&out);
    return copy;
}

struct packed_item packed_field(const json_t *object, const char *key)
{
    struct unpacking in;
    if (!packed_open(object, &in)) {
        const json_t *value = json_object_get(object, key);
        return (struct packed_item){value ? json_typeof(value) : PACKED_END,
                                    .text = doc_bytes(value)};
    }
    struct bytes wanted = bytes_str(key);
    packed_next(&in);
    for (struct packed_item name; (name = packed_next(&in)).type == JSON_STRING; skip_value(&in))
        if (bytes_equal(name.text, wanted))
            return packed_next(&in);
    return (struct packed_item){PACKED_END};
}

json_t *packed_unseal(json_t *value)
{
    struct unpacking in;
    if (!packed_open(value, &in))
        return json_incref(value);
    json_t *unsealed = packed_value(&in);
    return unsealed ? unsealed : json_null();
}

void packed_unseal_all(json_t *container)
{
    struct unpacking in;
    size_t i;
    json_t *value;
    json_array_foreach (container, i, value) {
        if (packed_open(value, &in))
            json_array_set_new(container, i, packed_unseal(value));
        else
            packed_unseal_all(value);
    }
    for (void *at = json_object_iter(container); at; at = json_object_iter_next(container, at)) {
        value = json_object_iter_value(at);
        if (packed_open(value, &in))
            json_object_iter_set_new(container, at, packed_unseal(value));
        else
            packed_unseal_all(value);
    }
}
