#include "formats/base/sri.h"

#include <ctype.h>

static struct bytes next_word(struct bytes *rest)
{
    *rest = bytes_trim(*rest);
    size_t size = 0;
    while (size < rest->size && !isspace(rest->data[size]))
        size++;
    struct bytes word = bytes_first(*rest, size);
    *rest = bytes_from(*rest, size);
    return word;
}

static bool parse_word(struct bytes word, struct digest *digest)
{
    struct bytes name;
    struct buffer value = {0};
    bytes_split(&word, '-', &name);
    *digest = (struct digest){0};
    bool valid = digest_kind_named(name, &digest->kind) && digest->kind != DIGEST_MD5 &&
                 base64_decode(&value, bytes_until(word, '?')) &&
                 value.size == digest_size(digest->kind);
    if (valid)
        memcpy(digest->value, value.data, value.size);
    buffer_free(&value);
    return valid;
}

bool sri_next(struct bytes *rest, struct digest *digest)
{
    while (rest->size)
        if (parse_word(next_word(rest), digest))
            return true;
    return false;
}

bool sri_strongest(struct bytes sri, enum digest_kind *kind)
{
    *kind = DIGEST_MD5;
    for (struct digest digest; sri_next(&sri, &digest);)
        if (digest.kind > *kind)
            *kind = digest.kind;
    return *kind != DIGEST_MD5;
}

bool sri_matches(struct bytes sri, const struct digest *actual)
{
    enum digest_kind strongest;
    if (!sri_strongest(sri, &strongest) || actual->kind != strongest)
        return false;
    for (struct digest digest; sri_next(&sri, &digest);)
        if (digest_equal(&digest, actual))
            return true;
    return false;
}

void sri_format(struct buffer *out, const struct digest *digest)
{
    buffer_printf(out, "%s-", digest_name(digest->kind));
    base64_encode(out, digest_bytes(digest));
}
