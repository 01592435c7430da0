#include "formats/code/module_path.h"

#include "formats/base/limits.h"
#include "formats/code/syntax.h"

bool module_path_is_relative(struct bytes specifier)
{
    return syntax_is_one_of(bytes_until(specifier, '/'), ". ..");
}

bool module_path_join(struct arena *arena, struct bytes folder, struct bytes relative,
                      struct bytes *path)
{
    if (relative.size > limit_of(LIMIT_NAME) || bytes_starts(relative, BYTES("/")))
        return false;
    uint8_t *out = arena_alloc(arena, folder.size + relative.size + 2, 1);
    if (folder.size)
        memcpy(out, folder.data, folder.size);
    size_t size = folder.size;
    for (struct bytes part; bytes_split(&relative, '/', &part);) {
        if (bytes_is(part, "..")) {
            if (!size)
                return false;
            size = bytes_before_last(bytes_of(out, size), '/').size;
        } else if (part.size && !bytes_is(part, ".")) {
            if (size)
                out[size++] = '/';
            memcpy(out + size, part.data, part.size);
            size += part.size;
        }
    }
    *path = bytes_of(out, size);
    return true;
}

bool module_path_is_declaration(struct bytes path)
{
    return module_path_is_typescript(path) &&
           bytes_contains(bytes_after_last(path, '/'), BYTES(".d."));
}

bool module_path_is_typescript(struct bytes path)
{
    struct bytes extension = bytes_after_last(path, '.');
    return extension.size < path.size && syntax_is_one_of(extension, "ts mts cts tsx");
}
