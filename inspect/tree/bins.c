#include "inspect/tree/bins.h"

#include "formats/base/doc.h"
#include "inspect/tree/disk.h"

static struct bytes key_of(struct bins *bins, const char *link, const char *target)
{
    return bytes_str(arena_printf(bins->arena, "%s\n%s", link, target));
}

void bins_add(struct bins *bins, const char *folder, const json_t *package)
{
    struct bytes modules = disk_modules_around(bytes_str(folder));
    const char *name;
    json_t *inner;
    json_object_foreach (doc_at(package, "bins"), name, inner) {
        struct command_link command = {
            arena_printf(bins->arena, "%.*s/.bin/%s", BYTES_ARG(modules), name),
            arena_printf(bins->arena, "%s/%s", folder, json_string_value(inner))};
        *LIST_PUSH(bins->arena, &bins->commands) = command;
        const char *target = arena_printf(bins->arena, "..%s", command.file + modules.size);
        map_add(bins->arena, &bins->declared, key_of(bins, command.link, target));
    }
}

bool bins_declare(struct bins *bins, const char *link, const char *target)
{
    return map_get(&bins->declared, key_of(bins, link, target));
}

bool bins_is_supplanted(struct bins *bins, const struct command_link *command,
                        const json_t *entries)
{
    if (json_object_get(entries, command->link) || !json_object_get(entries, command->file))
        return false;
    struct bytes folder = bytes_str(command->link);
    struct bytes name = bytes_after_last(folder, '/');
    while (folder.size) {
        folder = bytes_before_last(folder, '/');
        if (json_object_get(entries, arena_printf(bins->arena, "%.*s%snode_modules/.bin/%.*s",
                                                  BYTES_ARG(folder), folder.size ? "/" : "",
                                                  BYTES_ARG(name))))
            return true;
    }
    return false;
}
