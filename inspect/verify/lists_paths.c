/* From the paths in a list to members. */
#include "formats/base/limits.h"
#include "inspect/verify/lists.h"

enum { LINK_HOPS = 8 };

struct bytes lists_parent(struct bytes path)
{
    path.size -= bytes_ends(path, BYTES("/"));
    return bytes_first(path, path.size - bytes_after_last(path, '/').size);
}

bool lists_is_top(struct bytes folder)
{
    return !folder.size || bytes_ends(folder, BYTES("!/"));
}

size_t lists_bases(const struct bundled_list *list, struct bytes bases[LIST_BASES])
{
    size_t count = 1;
    bases[0] = list->base;
    for (struct bytes folder = list->base; !list->base_is_fixed && !lists_is_top(folder);) {
        folder = lists_parent(folder);
        if (count < LIST_BASES - 1 || lists_is_top(folder))
            bases[count++] = folder;
    }
    return count;
}

/* Appends a relative path to a folder. False if it climbs out of the archive. */
static bool descend(struct buffer *folder, struct bytes path, uint8_t separator)
{
    for (struct bytes name; bytes_split(&path, separator, &name);) {
        if (bytes_is(name, "..")) {
            if (lists_is_top(buffer_bytes(folder)))
                return false;
            folder->size = lists_parent(buffer_bytes(folder)).size;
        } else if (name.size && !bytes_is(name, ".")) {
            buffer_add(folder, name);
            buffer_add_byte(folder, '/');
        }
    }
    folder->size -= folder->size > 0;
    return true;
}

/* An SBOM may give a link's own hash, so only checksum lists are followed through links. */
static struct member *find(struct lists *lists, const struct bundled_list *list, struct bytes base,
                           struct bytes path, uint8_t separator)
{
    struct buffer *full = &lists->path;
    full->size = 0;
    buffer_add(full, base);
    for (int hop = 0; hop < LINK_HOPS && descend(full, path, separator); hop++) {
        struct member *member = scan_member(lists->scan, buffer_bytes(full));
        const struct scan_link *link = map_get(&lists->links, buffer_bytes(full));
        if (member || !link || link->target[0] == '/' || list->voucher == VOUCHER_SBOM)
            return member;
        path = bytes_str(link->target);
        full->size = lists_parent(buffer_bytes(full)).size;
        separator = '/';
    }
    return NULL;
}

struct member *lists_resolve(struct lists *lists, const struct bundled_list *list,
                             struct bytes base, const struct claim *claim)
{
    if (claim->path.size > limit_of(LIMIT_NAME))
        return NULL;
    struct member *member = find(lists, list, base, claim->path, '/');
    if (!member && bytes_contains(claim->path, BYTES("\\")))
        member = find(lists, list, base, claim->path, '\\');
    return member;
}
