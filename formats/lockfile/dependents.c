/* Entries against what their dependents ask for. */
#include "formats/base/buffer.h"
#include "formats/lockfile/reader.h"

static struct bytes alias_key(struct lock *lock, struct bytes alias, struct bytes name)
{
    return bytes_str(arena_printf(&lock->arena, "%.*s\n%.*s", BYTES_ARG(alias), BYTES_ARG(name)));
}

void lock_note_aliases(struct lock *lock, const json_t *item, struct map *declared)
{
    static const char *const groups[] = {"dependencies", "devDependencies", "optionalDependencies",
                                         "peerDependencies", NULL};
    for (const char *const *group = groups; *group; group++) {
        const char *alias;
        json_t *value;
        json_object_foreach (json_object_get(item, *group), alias, value) {
            struct bytes spec = doc_bytes(value);
            if (bytes_consume(&spec, BYTES("npm:")))
                map_add(&lock->arena, declared,
                        alias_key(lock, bytes_str(alias), spec_take_name(&spec)));
            else if (bytes_contains(spec, BYTES("/")) || bytes_contains(spec, BYTES(":")))
                map_add(&lock->arena, declared, bytes_str(alias));
        }
    }
}

/* Such a tarball may hold any name, so only a dependent's request for it can explain it. */
static bool is_direct_tarball(const struct lock_entry *entry)
{
    return bytes_is(bytes_str(entry->source), "file") || bytes_is(bytes_str(entry->source), "url");
}

void lock_check_alias(struct lock *lock, const struct map *declared, struct bytes folder,
                      struct lock_entry *entry)
{
    bool renamed = !entry->source && !bytes_equal(entry->name, folder) &&
                   !map_get(declared, alias_key(lock, folder, entry->name));
    if ((renamed || is_direct_tarball(entry)) && !map_get(declared, folder))
        entry->alias = folder;
}

void lock_check_redirection(struct lock_entry *entry)
{
    if (is_direct_tarball(entry) && !entry->alias.size)
        entry->alias = entry->name;
}

const char *lock_find_dependency(const json_t *packages, struct bytes folder, const char *infix,
                                 const char *name)
{
    struct buffer path = {0};
    void *found = NULL;
    for (size_t size = folder.size + 1; !found && size--;) {
        if (size && size < folder.size && folder.data[size] != '/')
            continue;
        if (bytes_starts(bytes_after_last(bytes_first(folder, size), '/'), BYTES("@")))
            continue;
        path.size = 0;
        buffer_printf(&path, "%.*s%s%s%s", BYTES_ARG(bytes_first(folder, size)), size ? "/" : "",
                      infix, name);
        found = json_object_iter_at((json_t *)packages, buffer_string(&path));
    }
    buffer_free(&path);
    return json_object_iter_key(found);
}
