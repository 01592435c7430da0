#include "formats/archive/npm_path.h"

#include "formats/archive/path.h"

#include <ctype.h>

enum { DEEPEST = 1024, LONGEST_PART = 255 };

static struct bytes without_first_part(struct bytes path)
{
    struct bytes first;
    bytes_split(&path, '/', &first);
    return path;
}

static const char *refusal_of(struct bytes path)
{
    size_t parts = bytes_ends(path, BYTES("/"));
    for (struct bytes rest = path, part; bytes_split(&rest, '/', &part); parts++)
        if (part.size > LONGEST_PART)
            return "a part of its name is too long for a file system";
    if (parts > DEEPEST)
        return "its path is too deep for npm";
    return bytes_contains(path, BYTES("\0")) ? "its name holds a NUL" : NULL;
}

struct npm_destination npm_path_of(struct buffer *out, const struct entry *entry)
{
    static const char *const by_type[] = {
        [ENTRY_FILE] = NULL,
        [ENTRY_DIRECTORY] = "npm makes no empty folders",
        [ENTRY_SYMLINK] = "npm drops symbolic links",
        [ENTRY_HARDLINK] = "npm drops hard links",
        [ENTRY_SPECIAL] = "npm drops devices and FIFOs",
        [ENTRY_UNKNOWN] = "npm drops entries of this type",
    };
    struct bytes inside = without_first_part(entry->path);
    struct bytes relative = path_without_root(inside);
    struct bytes link = path_without_root(entry->link);
    size_t start = out->size;
    path_tidy(out, relative);

    /* Slashes that are merely doubled, as in "package//a", lead nowhere else. */
    while (bytes_consume(&inside, BYTES("/")))
        continue;
    struct npm_destination destination = {
        .dropped = by_type[entry->type],
        .escapes = path_climbs(entry->path) || path_climbs(relative) ||
                   relative.size != inside.size ||
                   path_without_root(entry->path).size != entry->path.size,
    };
    if (destination.dropped)
        return destination;
    if (path_climbs(relative))
        destination.dropped = "its path holds '..'";
    else if (out->size == start)
        destination.dropped = "it is outside the package's root folder";
    else if (path_climbs(link) && path_link_leaves(relative, link))
        destination.dropped = "its link name leads out of the package";
    else
        destination.dropped = refusal_of(without_first_part(entry->path));
    return destination;
}

static bool folds_to_manifest(struct bytes inside)
{
    inside = path_without_root(inside);
    /* Of letters and digits in ASCII, only one can come first. */
    if (inside.size && isalnum(inside.data[0]) && tolower(inside.data[0]) != 'p')
        return false;
    struct buffer key = {0};
    path_fold(&key, inside);
    struct bytes name = buffer_bytes(&key);
    /* Windows also knows the file by a short name: PACKAG~1.JSO, or one made from a hash. */
    bool is_short = name.size == 12 && bytes_starts(name, BYTES("pa")) && name.data[6] == '~' &&
                    bytes_ends(name, BYTES(".jso"));
    bool same = is_short || bytes_is(bytes_until(name, ':'), "package.json");
    buffer_free(&key);
    return same;
}

bool npm_path_is_manifest_anywhere(struct bytes path)
{
    /* On Windows a backslash can end the root folder too. */
    struct bytes root = bytes_until(bytes_until(path, '/'), '\\');
    struct bytes on_windows = bytes_from(path, root.size + 1);
    struct bytes elsewhere = without_first_part(path);
    return folds_to_manifest(on_windows) ||
           (elsewhere.size != on_windows.size && folds_to_manifest(elsewhere));
}

unsigned npm_installed_mode(unsigned mode)
{
    return (mode | 0666) & ~022U;
}
