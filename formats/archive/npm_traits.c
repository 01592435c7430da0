#include "formats/archive/npm_traits.h"

#include "formats/archive/npm_path.h"

void npm_traits_add(struct npm_traits *traits, const struct entry *entry)
{
    struct bytes root = bytes_first(bytes_until(entry->path, '/'), sizeof traits->root - 1);
    /* macOS's tar puts "._NAME" before each NAME that has attributes, the root folder too. */
    bool counts = !bytes_starts(root, BYTES("._")) || root.size < entry->path.size;
    traits->entries++;
    if (counts && !traits->has_root) {
        traits->has_root = true;
        traits->in_package_folder = bytes_is(root, "package");
        if (root.size)
            memcpy(traits->root, root.data, root.size);
    }
    traits->many_roots =
        traits->many_roots || (counts && !bytes_is(root, (const char *)traits->root));
    if (traits->has_manifest || !bytes_contains(entry->path, BYTES("package.json")))
        return;
    struct buffer path = {0};
    traits->has_manifest =
        !npm_path_of(&path, entry).dropped && bytes_is(buffer_bytes(&path), "package.json");
    buffer_free(&path);
}

bool npm_traits_match(const struct npm_traits *traits, bool likely)
{
    return traits->has_manifest ? likely || traits->in_package_folder || !traits->many_roots
                                : likely && traits->in_package_folder;
}
