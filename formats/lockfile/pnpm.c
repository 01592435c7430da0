/* pnpm-lock.yaml, versions 5, 6 and 9. */
#include "formats/lockfile/reader.h"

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

static bool read_resolution(struct lock *lock, const json_t *item, struct lock_entry *entry)
{
    json_t *resolution;
    struct bytes type, tarball;
    if (!lock_object(lock, item, "resolution", &resolution) ||
        !lock_text(lock, resolution, "type", &type) ||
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
        lock_resolve(entry, tarball);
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
    if (major == '9' || bytes_starts(key, BYTES("/")) || !name.size)
        read_key(&entry, key, major == '5');
    else
        entry.name = name;
    if (!entry.version.size)
        entry.version = version;
    return read_resolution(lock, item, &entry) && lock_add(lock, &entry);
}

/* Whether a project depends on anything but linked folders. */
static bool needs_packages(const json_t *project)
{
    static const char *const groups[] = {"dependencies", "devDependencies", "optionalDependencies",
                                         NULL};
    for (const char *const *group = groups; *group; group++) {
        const char *name;
        json_t *item;
        json_object_foreach (json_object_get(project, *group), name, item)
            if (!bytes_starts(doc_bytes(json_is_object(item) ? doc_at(item, "version") : item),
                              BYTES("link:")))
                return true;
    }
    return false;
}

static bool is_cut_short(const json_t *root)
{
    bool needs = needs_packages(root);
    const char *folder;
    json_t *project;
    json_object_foreach (json_object_get(root, "importers"), folder, project)
        needs |= needs_packages(project);
    return needs && !json_object_size(json_object_get(root, "packages"));
}

static bool read_document(struct lock *lock, const json_t *root)
{
    const char *version = doc_text(root, "lockfileVersion");
    if (!version)
        return error_set(lock->error, "it has no lockfileVersion");
    if (!*version || !strchr("569", version[0]) || (version[1] && version[1] != '.'))
        return error_set(lock->error, "lockfileVersion %.20s is not one of 5, 6 and 9", version);
    if (is_cut_short(root))
        return error_set(lock->error, "it lists dependencies but no packages");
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
    return true;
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
