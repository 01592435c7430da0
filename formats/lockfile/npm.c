/* package-lock.json and npm-shrinkwrap.json, versions 1 to 3. */
#include "formats/base/limits.h"
#include "formats/lockfile/reader.h"

static bool flag(const json_t *item, const char *key)
{
    return json_is_true(json_object_get(item, key));
}

struct bytes lock_folder_name(struct bytes location)
{
    struct bytes name = {0};
    for (struct bytes part; bytes_split(&location, '/', &part);)
        if (bytes_is(part, "node_modules"))
            name = location;
    return name;
}

/* What both layouts have. `bundle_key` is their word for "comes in a parent's tarball". */
static bool read_entry(struct lock *lock, const json_t *item, const char *bundle_key,
                       struct lock_entry *entry)
{
    struct bytes version, resolved;
    if (!json_is_object(item))
        return error_set(lock->error, "it is not an object");
    /* npm takes any value that JavaScript finds true. */
    if (json_object_get(item, "link") && !json_is_boolean(json_object_get(item, "link")))
        return error_set(lock->error, "\"link\" is neither true nor false");
    if (!lock_text(lock, item, "version", &version) ||
        !lock_text(lock, item, "resolved", &resolved) ||
        !lock_text(lock, item, "integrity", &entry->integrity))
        return false;
    if (bytes_consume(&version, BYTES("npm:")))
        entry->name = spec_take_name(&version);
    lock_pin(entry, version);
    if (flag(item, "link")) {
        entry->source = "link";
        entry->url = resolved;
    } else {
        lock_resolve(entry, resolved);
        entry->copied = resolved.size && bytes_is(bytes_str(entry->source), "link");
    }
    /* What the project itself bundles is marked too, but is fetched like any other package. */
    if (flag(item, bundle_key) && !entry->url.size && !entry->integrity.size &&
        bytes_contains(entry->location, BYTES("/node_modules/")))
        entry->source = "bundled";
    entry->dev = flag(item, "dev");
    entry->dev_optional = flag(item, "devOptional");
    entry->optional = flag(item, "optional");
    entry->peer = flag(item, "peer");
    entry->has_install_script = flag(item, "hasInstallScript");
    return true;
}

/* Version 1 nests each package's private dependencies inside it. */
static bool read_nested(struct lock *lock, const json_t *parent, const char *folder)
{
    json_t *dependencies;
    if (!lock_object(lock, parent, "dependencies", &dependencies))
        return false;
    const char *name;
    json_t *item;
    json_object_foreach (dependencies, name, item) {
        const char *location =
            arena_printf(&lock->arena, "%s%snode_modules/%s", folder, *folder ? "/" : "", name);
        struct lock_entry entry = {.name = bytes_str(name), .location = bytes_str(location)};
        if (!read_entry(lock, item, "bundled", &entry) || !lock_add(lock, &entry))
            return error_prefix(lock->error, "%.200s", location);
        /* What a link needs is installed in the folder that it leads to. */
        if (bytes_is(bytes_str(entry.source), "link") && !entry.copied)
            location = arena_string(&lock->arena, entry.url);
        /* The JSON parser's limit on depth bounds this recursion. */
        if (!read_nested(lock, item, location))
            return false;
    }
    return true;
}

static bool read_located(struct lock *lock, const json_t *packages, struct bytes location,
                         const json_t *item, const struct map *declared, bool dev_only)
{
    struct bytes folder = lock_folder_name(location);
    struct lock_entry entry = {.location = location};
    if (!lock_text(lock, item, "name", &entry.name) || !read_entry(lock, item, "inBundle", &entry))
        return false;
    /* The project and its workspaces are described here too, and have nothing to fetch. */
    if (!folder.size && (!location.size || (!entry.url.size && !entry.integrity.size)))
        return true;
    if (!entry.name.size)
        entry.name = folder.size ? folder : location;
    /*
     * A first install sets the flags before it unpacks bundles, so a package that is also in one
     * can lack its "dev". `npm ci --omit=dev` works the flags out again, and may leave it out.
     */
    entry.dev_optional |= dev_only;
    if (flag(item, "link"))
        entry.folder = json_object_get(packages, arena_string(&lock->arena, entry.url));
    lock_check_alias(lock, declared, folder, &entry);
    return lock_add(lock, &entry);
}

/*
 * Deleting an entry must not take a package out of the verdict: `npm install` would still fetch it.
 * npm itself leaves out what optional and bundling packages need, and folders outside the project.
 */
static bool add_unlocked(struct lock *lock, const json_t *packages, struct bytes location,
                         const json_t *item)
{
    if (bytes_starts(location, BYTES("..")) || bytes_starts(location, BYTES("/")) ||
        flag(item, "optional") || flag(item, "inBundle") || flag(item, "extraneous") ||
        json_object_get(item, "bundleDependencies"))
        return true;
    const char *name;
    json_t *spec;
    const char *const groups[] = {"dependencies",
                                  lock_folder_name(location).size ? NULL : "devDependencies", NULL};
    for (const char *const *group = groups; *group; group++)
        json_object_foreach (json_object_get(item, *group), name, spec)
            if (!lock_find_dependency(packages, location, "node_modules/", name) &&
                !json_object_get(json_object_get(item, "optionalDependencies"), name) &&
                !lock_add_unlocked(lock, bytes_str(name)))
                return false;
    return true;
}

static bool read_flat(struct lock *lock, json_t *packages)
{
    struct map declared = {0};
    const char *location;
    json_t *item;
    json_object_foreach (packages, location, item) {
        /* Looking for a dependency costs the square of this length. */
        if (!limit_allows(LIMIT_NAME, strlen(location), lock->error))
            return error_prefix(lock->error, "%.200s", location);
        lock_note_aliases(lock, item, &declared);
    }
    struct map dev_only = lock_find_dev_only(lock, packages);
    json_object_foreach (packages, location, item)
        if (!read_located(lock, packages, bytes_str(location), item, &declared,
                          map_get(&dev_only, bytes_str(location))) ||
            !add_unlocked(lock, packages, bytes_str(location), item))
            return error_prefix(lock->error, "%.200s", location);
    return true;
}

bool lock_read_npm(struct lock *lock, struct bytes text)
{
    lock->format = "package-lock";
    json_t *root = doc_adopt(&lock->arena, doc_parse(text, JSON_DECODE_INT_AS_REAL, lock->error));
    json_t *packages;
    if (!root || !lock_object(lock, root, "packages", &packages))
        return false;
    json_int_t version = doc_integer(root, "lockfileVersion");
    if (version > 3)
        return error_set(lock->error, "lockfileVersion %lld is newer than 3, the last one known",
                         version);
    if (!packages && version != 1 && !json_object_get(root, "dependencies"))
        return error_set(lock->error, "it has neither \"packages\" nor \"dependencies\"");
    return packages ? read_flat(lock, packages) : read_nested(lock, root, "");
}
