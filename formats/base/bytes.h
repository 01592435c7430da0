/* A borrowed view of bytes. It owns nothing and is not NUL-terminated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

/* A view of a string literal, which may hold NULs. */
#define BYTES(literal) ((struct bytes){(const uint8_t *)("" literal), sizeof(literal) - 1})
/* The two arguments of "%.*s". */
#define BYTES_ARG(view) (int)(view).size, (view).data ? (const char *)(view).data : ""

static inline struct bytes bytes_of(const void *data, size_t size)
{
    return (struct bytes){data, size};
}

/* NULL gives the empty view. */
static inline struct bytes bytes_str(const char *text)
{
    return bytes_of(text, text ? strlen(text) : 0);
}

/* False, with `out` empty, unless the whole range lies inside. */
static inline bool bytes_slice(struct bytes all, uint64_t offset, uint64_t size, struct bytes *out)
{
    bool inside = offset <= all.size && size <= all.size - offset;
    *out = inside && all.data ? bytes_of(all.data + offset, size) : bytes_of(NULL, 0);
    return inside;
}

/* These two clamp to what is there. */
static inline struct bytes bytes_first(struct bytes all, uint64_t size)
{
    return bytes_of(all.data, size < all.size ? size : all.size);
}

static inline struct bytes bytes_from(struct bytes all, uint64_t offset)
{
    size_t skipped = offset < all.size ? offset : all.size;
    return skipped ? bytes_of(all.data + skipped, all.size - skipped) : all;
}

/* For a view that is not empty. Tells the static analyser that only an empty one can be NULL. */
static inline const uint8_t *bytes_data(struct bytes view)
{
    if (!view.data)
        __builtin_unreachable();
    return view.data;
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(bytes_data(a), bytes_data(b), a.size) == 0);
}

static inline bool bytes_is(struct bytes view, const char *text)
{
    return bytes_equal(view, bytes_str(text));
}

static inline bool bytes_starts(struct bytes view, struct bytes prefix)
{
    return bytes_equal(bytes_first(view, prefix.size), prefix);
}

static inline bool bytes_ends(struct bytes view, struct bytes suffix)
{
    return view.size >= suffix.size &&
           bytes_equal(bytes_from(view, view.size - suffix.size), suffix);
}

/* If `view` starts with `prefix`, drops it and returns true. */
static inline bool bytes_consume(struct bytes *view, struct bytes prefix)
{
    if (!bytes_starts(*view, prefix))
        return false;
    *view = bytes_from(*view, prefix.size);
    return true;
}

#define BYTES_NOT_FOUND SIZE_MAX

/* The offset of the first occurrence, or BYTES_NOT_FOUND. */
size_t bytes_find(struct bytes view, struct bytes needle);
bool bytes_contains(struct bytes view, struct bytes needle);
int bytes_compare(struct bytes a, struct bytes b);
/* These two ignore the case of ASCII letters. */
bool bytes_is_nocase(struct bytes view, const char *text);
bool bytes_starts_nocase(struct bytes view, const char *prefix);
/* Without ASCII white space at either end. */
struct bytes bytes_trim(struct bytes view);
/* What comes before the first `stop`, or everything. With 0, a C string in a string table. */
struct bytes bytes_until(struct bytes view, uint8_t stop);
/* What comes after the last `separator`, or everything. With '/', a base name. */
struct bytes bytes_after_last(struct bytes view, uint8_t separator);
/* What comes before the last `separator`, or nothing. With '/', a path's folder. */
struct bytes bytes_before_last(struct bytes view, uint8_t separator);
/* Takes the next piece and its separator off `rest`. False once `rest` is empty. */
bool bytes_split(struct bytes *rest, uint8_t separator, struct bytes *piece);
/* Like bytes_split, for a line that ends in LF or CRLF. */
bool bytes_line(struct bytes *rest, struct bytes *line);
/* Digits only, in base 8, 10 or 16. False when empty or on overflow. */
bool bytes_to_number(struct bytes digits, unsigned base, uint64_t *value);
