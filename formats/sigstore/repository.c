#include "formats/sigstore/repository.h"

#include "formats/base/memory.h"

#include <ctype.h>

/* These hosts ignore the case of a path. */
static const struct {
    const char *shorthand, *host;
} forges[] = {
    {"github", "github.com"},
    {"gitlab", "gitlab.com"},
    {"bitbucket", "bitbucket.org"},
};

static const char *forge_host(struct bytes name)
{
    bytes_consume(&name, BYTES("www."));
    for (size_t i = 0; i < COUNT_OF(forges); i++)
        if (bytes_is_nocase(name, forges[i].host))
            return forges[i].host;
    return NULL;
}

/* Takes the host off `rest`, and leaves the path. */
static struct bytes take_host(struct bytes *rest)
{
    struct bytes first = bytes_until(*rest, '/');
    bool url =
        bytes_ends(first, BYTES(":")) && bytes_starts(bytes_from(*rest, first.size), BYTES("//"));
    if (url) {
        *rest = bytes_from(*rest, first.size + 2);
        first = bytes_until(*rest, '/');
    }
    struct bytes host = bytes_after_last(first, '@');
    struct bytes name = bytes_until(host, ':');
    uint64_t port;
    bool has_port = bytes_to_number(bytes_from(host, name.size + 1), 10, &port);
    if (!url && name.size == first.size && !bytes_contains(name, BYTES(".")))
        return bytes_str(forges[0].host);

    struct bytes taken = url && has_port ? host : name;
    *rest = bytes_from(*rest, first.size - host.size + taken.size + 1);
    for (size_t i = 0; !url && i < COUNT_OF(forges); i++)
        if (bytes_is(name, forges[i].shorthand))
            return bytes_str(forges[i].host);
    return taken;
}

const char *repository_canonical(struct arena *arena, const char *address)
{
    struct bytes path = bytes_trim(bytes_str(address));
    struct bytes host = take_host(&path);
    bytes_consume(&path, BYTES("/"));
    while (bytes_ends(path, BYTES("/")))
        path.size--;
    if (bytes_ends(path, BYTES(".git")))
        path.size -= strlen(".git");
    const char *forge = forge_host(host);
    if (!host.size || !path.size || (forge && !bytes_contains(path, BYTES("/"))))
        return NULL;

    host = forge ? bytes_str(forge) : host;
    char *canonical = arena_printf(arena, "%.*s/%.*s", BYTES_ARG(host), BYTES_ARG(path));
    for (size_t i = 0; canonical[i] && (forge || i < host.size); i++)
        canonical[i] = (char)tolower((unsigned char)canonical[i]);
    return canonical;
}

const char *repository_of_manifest(struct arena *arena, const char *address)
{
    const char *whole =
        repository_canonical(arena, arena_string(arena, bytes_until(bytes_str(address), '#')));
    struct bytes place = bytes_str(whole);
    place = bytes_first(place, bytes_find(place, BYTES("/-/")));
    struct bytes rest = place;
    struct bytes owner;
    if (bytes_consume(&rest, BYTES("github.com/")) && bytes_split(&rest, '/', &owner))
        place.size -= rest.size - bytes_until(rest, '/').size;
    return whole
               ? repository_canonical(arena, arena_printf(arena, "https://%.*s", BYTES_ARG(place)))
               : NULL;
}
