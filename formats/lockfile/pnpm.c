/* pnpm-lock.yaml, versions 5, 6 and 9. */
#include "formats/archive/path.h"
#include "formats/base/buffer.h"
#include "formats/lockfile/reader.h"
#include "formats/npm/url.h"
#include "formats/package/package.h"

/* Version 5 has "/name/1.0.0_peers", 6 has "/name@1.0.0(peers)", and 9 has "name@1.0.0". */
static void read_key(struct lock_entry *entry, struct bytes key, bool slashed)
{
    bytes_consume(&key, BYTES("/"));
    if (slashed) {
        struct bytes version = bytes_after_last(key, '/');
        entry->name = bytes_first(key, key.size - version.size - (version.size < key.size));
        entry->version = bytes_until(version, '_');
    } else {
        entry->name = spec_take_name(&key);
        lock_pin(entry, bytes_until(key, '('));
    }
}

/* pnpm builds such an archive as it would a clone. */
static bool is_git_hosted(struct bytes url)
{
    return bytes_contains(url, BYTES("tar.gz")) &&
           (bytes_starts(url, BYTES("https://codeload.github.com/")) ||
            bytes_starts(url, BYTES("https://bitbucket.org/")) ||
            bytes_starts(url, BYTES("https://gitlab.com/")));
}

/* To pnpm, all but "file:" is a URL that may be relative to the registry: "//host/a" is no path. */
static void locate_tarball(struct lock *lock, struct lock_entry *entry, struct bytes registry,
                           struct bytes tarball)
{
    if (registry.size && !tarball.size)
        tarball = bytes_str(
            arena_printf(&lock->arena, "%.*s/-/%.*s-%.*s.tgz", BYTES_ARG(entry->name),
                         BYTES_ARG(bytes_after_last(entry->name, '/')), BYTES_ARG(entry->version)));
    if (registry.size && !bytes_starts(bytes_trim(tarball), BYTES("/")) &&
        !bytes_contains(tarball, BYTES(":")) && !bytes_contains(tarball, BYTES("\\")))
        tarball = bytes_str(arena_printf(&lock->arena, "%.*s%s%.*s", BYTES_ARG(registry),
                                         bytes_ends(registry, BYTES("/")) ? "" : "/",
                                         BYTES_ARG(tarball)));
    lock_resolve_tarball(entry, tarball);
    if (is_git_hosted(tarball))
        entry->source = "git";
    else if (tarball.size && !url_is_http(tarball) && !bytes_starts(tarball, BYTES("file:")))
        entry->source = "unknown";
}

static bool read_resolution(struct lock *lock, const json_t *item, struct lock_entry *entry)
{
    json_t *resolution;
    struct bytes type, registry, tarball;
    if (!lock_object(lock, item, "resolution", &resolution) ||
        !lock_text(lock, resolution, "type", &type) ||
        !lock_text(lock, resolution, "registry", &registry) ||
        !lock_text(lock, resolution, "tarball", &tarball) ||
        !lock_text(lock, resolution, "integrity", &entry->integrity))
        return false;
    if (bytes_is(type, "git")) {
        entry->source = "git";
        entry->url = bytes_str(arena_printf(&lock->arena, "%.*s#%.*s",
                                            BYTES_ARG(doc_bytes(doc_at(resolution, "repo"))),
                                            BYTES_ARG(doc_bytes(doc_at(resolution, "commit")))));
    } else if (bytes_is(type, "directory")) {
        entry->source = "link";
        entry->url = doc_bytes(doc_at(resolution, "directory"));
    } else if (type.size) {
        entry->source = "unknown";
    } else {
        locate_tarball(lock, entry, registry, tarball);
    }
    return true;
}

static bool read_package(struct lock *lock, struct bytes key, const json_t *item, char major)
{
    struct lock_entry entry = {
        .dev = doc_text_is(item, "dev", "true"),
        .optional = doc_text_is(item, "optional", "true"),
        .has_install_script = doc_text_is(item, "requiresBuild", "true"),
    };
    struct bytes name, version;
    if (!json_is_object(item))
        return error_set(lock->error, "it is not a mapping");
    if (!lock_text(lock, item, "name", &name) || !lock_text(lock, item, "version", &version))
        return false;
    /* Before version 9, only the default registry's keys hold a name; the others are places. */
    bool named = major == '9' || bytes_starts(key, BYTES("/")) || !name.size;
    if (named)
        read_key(&entry, key, major == '5');
    else
        entry.name = name;
    if (!entry.version.size)
        entry.version = version;
    bool from_registry = named && !entry.source;
    if (!read_resolution(lock, item, &entry))
        return false;
    if (from_registry)
        lock_check_redirection(&entry);
    return lock_add(lock, &entry);
}

/* A reference is a whole key, or what follows the name in a key. */
static bool is_locked(const json_t *graph, const char *name, struct bytes reference)
{
    struct buffer key = {0};
    bool found =
        reference.size && json_object_getn(graph, (const char *)reference.data, reference.size);
    for (const char *separator = "@/"; *separator && !found; separator++) {
        key.size = 0;
        buffer_printf(&key, "/%s%c%.*s", name, *separator, BYTES_ARG(reference));
        found = json_object_get(graph, buffer_string(&key)) ||
                json_object_get(graph, buffer_string(&key) + 1);
    }
    buffer_free(&key);
    return found;
}

/* A link has no entry. Its path starts at `folder`; one that leaves the project keeps its "..". */
static bool add_link(struct lock *lock, const char *name, const char *folder, struct bytes target)
{
    struct bytes path = bytes_str(arena_printf(&lock->arena, "%s/%.*s", folder, BYTES_ARG(target)));
    bytes_consume(&path, BYTES("./"));
    if (bytes_starts(target, BYTES("/")))
        path = target;
    else if (!path_link_leaves(BYTES("link"), path))
        path = bytes_str(package_inner_path(&lock->arena, path));
    return lock_add(lock, &(struct lock_entry){bytes_str(name), .source = "link", .url = path});
}

/* pnpm repairs a lockfile that lacks an entry by resolving afresh. */
static bool add_references(struct lock *lock, const json_t *graph, const char *folder,
                           const json_t *dependent)
{
    static const char *const groups[] = {"dependencies", "devDependencies", "optionalDependencies",
                                         NULL};
    for (const char *const *group = groups; *group; group++) {
        const char *name;
        json_t *item;
        json_object_foreach (json_object_get(dependent, *group), name, item) {
            struct bytes reference =
                doc_bytes(json_is_object(item) ? doc_at(item, "version") : item);
            bool ok = true;
            if (bytes_consume(&reference, BYTES("link:")))
                ok = add_link(lock, name, folder, reference);
            else if (!json_object_size(graph))
                ok = error_set(lock->error, "it lists dependencies but no packages");
            else if (!is_locked(graph, name, reference))
                ok = lock_add_unlocked(lock, bytes_str(name));
            if (!ok)
                return false;
        }
    }
    return true;
}

static bool add_all_references(struct lock *lock, const json_t *root)
{
    json_t *graph =
        json_object_get(root, json_object_get(root, "snapshots") ? "snapshots" : "packages");
    bool ok = add_references(lock, graph, ".", root);
    const char *key;
    json_t *item;
    json_object_foreach (json_object_get(root, "importers"), key, item)
        ok = ok && add_references(lock, graph, key, item);
    json_object_foreach (graph, key, item)
        ok = ok && add_references(lock, graph, ".", item);
    return ok;
}

static bool read_document(struct lock *lock, const json_t *root)
{
    const char *version = doc_text(root, "lockfileVersion");
    if (!version)
        return error_set(lock->error, "it has no lockfileVersion");
    if (!*version || !strchr("569", version[0]) || (version[1] && version[1] != '.'))
        return error_set(lock->error, "lockfileVersion %.20s is not one of 5, 6 and 9", version);
    json_t *packages;
    if (!lock_object(lock, root, "packages", &packages))
        return false;
    const char *key;
    json_t *item;
    json_object_foreach (packages, key, item)
        if (!read_package(lock, bytes_str(key), item, version[0]))
            return error_prefix(lock->error, "%.*s", BYTES_ARG(bytes_until(bytes_str(key), ':')));
    /* What an install would use must be among what is verified. */
    json_object_foreach (json_object_get(root, "snapshots"), key, item) {
        struct bytes id = bytes_until(bytes_str(key), '(');
        if (json_object_get(item, "resolution"))
            return error_set(lock->error, "%.*s has a resolution under snapshots",
                             BYTES_ARG(bytes_until(id, ':')));
        if (!json_object_getn(packages, (const char *)id.data, id.size) &&
            !json_object_get(packages, key))
            return error_set(lock->error, "%.*s is under snapshots but not under packages",
                             BYTES_ARG(bytes_until(id, ':')));
    }
    return add_all_references(lock, root);
}

bool lock_read_pnpm(struct lock *lock, struct bytes text)
{
    lock->format = "pnpm-lock";
    const json_t *documents = lock_parse_yaml(lock, text);
    bool ok = documents && read_document(lock, json_array_get(documents, 0));
    for (size_t i = 1; ok && i < json_array_size(documents); i++)
        ok = read_document(lock, json_array_get(documents, i));
    return ok;
}
