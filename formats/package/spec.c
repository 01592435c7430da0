/* The small languages inside package.json: dependency specs, paths and versions. */
#include "formats/npm/spec.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/package/package.h"

#include <ctype.h>

const char *package_spec_source(struct bytes spec)
{
    /* Aliases, and the protocols of Yarn, pnpm and Bun. */
    static const struct {
        const char *prefix, *source;
    } prefixes[] = {
        {"npm:", "alias"}, {"link:", "file"}, {"portal:", "file"}, {"workspace:", "workspace"}};
    spec = bytes_until(bytes_trim(spec), '#');
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (bytes_starts_nocase(spec, prefixes[i].prefix))
            return prefixes[i].source;

    /* However long a spec is, its start tells where it leads. */
    struct arena arena = {0};
    enum spec_kind kind =
        spec_of_dependency(&arena, BYTES("any"), bytes_first(spec, limit_of(LIMIT_NAME))).kind;
    arena_free(&arena);
    if (kind == SPEC_GIT)
        return "git";
    if (kind == SPEC_INVALID && bytes_contains(spec, BYTES(":")))
        return "unknown";
    return kind == SPEC_URL ? "url" : kind == SPEC_FILE ? "file" : "registry";
}

const char *package_inner_path(struct arena *arena, struct bytes path)
{
    char *clean = arena_alloc(arena, path.size + 1, 1);
    size_t size = 0;
    for (size_t start = 0, end = 0; start < path.size; start = ++end) {
        while (end < path.size && path.data[end] != '/' && path.data[end] != '\\')
            end++;
        struct bytes part = bytes_from(bytes_first(path, end), start);
        if (bytes_is(part, "..")) {
            while (size && clean[--size] != '/')
                ;
        } else if (part.size && !bytes_is(part, ".")) {
            if (size)
                clean[size++] = '/';
            memcpy(clean + size, part.data, part.size);
            size += part.size;
        }
    }
    clean[size] = 0;
    return clean;
}

/* Splits off "1.2.3", which leaves the pre-release. */
static struct bytes take_release(struct bytes *version)
{
    *version = bytes_until(bytes_trim(*version), '+');
    while (bytes_consume(version, BYTES("=")) || bytes_consume(version, BYTES("v")))
        ;
    size_t size = 0;
    while (size < version->size && (isdigit(version->data[size]) || version->data[size] == '.'))
        size++;
    struct bytes release = bytes_first(*version, size);
    *version = bytes_from(*version, size);
    bytes_consume(version, BYTES("-"));
    return release;
}

bool package_same_version(struct bytes a, struct bytes b)
{
    return bytes_equal(take_release(&a), take_release(&b)) && bytes_equal(a, b);
}
