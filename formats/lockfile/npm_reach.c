/* Which entries of a package-lock its dependencies lead to. */
#include "formats/lockfile/reader.h"

struct reach {
    struct lock *lock;
    json_t *packages;
    struct map seen;
    LIST_OF(const char *) locations;
    size_t followed;
};

static void reach_add(struct reach *reach, const char *location)
{
    if (location && map_add(&reach->lock->arena, &reach->seen, bytes_str(location)))
        *LIST_PUSH(&reach->lock->arena, &reach->locations) = location;
}

static void reach_group(struct reach *reach, const char *location, const char *group)
{
    const char *name;
    json_t *spec;
    json_object_foreach (json_object_get(json_object_get(reach->packages, location), group), name,
                         spec)
        reach_add(reach, lock_find_dependency(reach->packages, bytes_str(location), "node_modules/",
                                              name));
}

static void reach_follow(struct reach *reach)
{
    while (reach->followed < reach->locations.count) {
        const char *location = reach->locations.items[reach->followed++];
        reach_group(reach, location, "dependencies");
        reach_group(reach, location, "optionalDependencies");
        reach_group(reach, location, "peerDependencies");
    }
}

struct map lock_find_dev_only(struct lock *lock, json_t *packages)
{
    struct reach reach = {lock, packages};
    const char *location;
    json_t *item;
    json_object_foreach (packages, location, item)
        if (!lock_folder_name(bytes_str(location)).size ||
            json_is_true(json_object_get(item, "link")))
            reach_add(&reach, location);
    size_t folders = reach.locations.count;
    reach_follow(&reach);
    size_t needed = reach.locations.count;
    for (size_t i = 0; i < folders; i++)
        reach_group(&reach, reach.locations.items[i], "devDependencies");
    reach_follow(&reach);
    struct map dev_only = {0};
    for (size_t i = needed; i < reach.locations.count; i++)
        map_add(&lock->arena, &dev_only, bytes_str(reach.locations.items[i]));
    return dev_only;
}
