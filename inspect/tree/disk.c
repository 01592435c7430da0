#include "inspect/tree/disk.h"

#include "formats/archive/path.h"
#include "formats/base/doc.h"
#include "inspect/confine/worker.h"
#include "inspect/scan/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct errand {
    struct source source;
    const char *prefix;
    const struct options *options;
};

static bool read_whole(const json_t *report, struct error *error)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (doc_at(report, "findings"), i, finding)
        if (rule_named(doc_text(finding, "rule"))->incomplete)
            return error_set(error, "%.*s: %s", BYTES_ARG(doc_bytes(doc_at(finding, "path"))),
                             json_string_value(doc_at(finding, "message")));
    return json_is_true(doc_at(report, "complete")) || error_set(error, "it was read only in part");
}

static void add(json_t *disk, const struct errand *errand, const char *path, json_t *value)
{
    json_t *key = doc_printf("%s/%s", errand->prefix, path);
    json_object_set_new(disk, json_string_value(key), value);
    json_decref(key);
}

/* The worker exits next, so nothing is freed. */
static json_t *list_folder(void *context, struct error *error)
{
    const struct errand *errand = context;
    struct request request = {
        .options = errand->options,
        .analyses = ANALYSIS_BIT(ANALYSIS_FILES),
        .jobs = errand->options->jobs,
        .shallow = true,
    };
    const struct scan *scan = scan_run(&errand->source, &request);
    if (!read_whole(scan->report, error))
        return NULL;
    json_t *disk = json_object();
    for (size_t i = 0; i < scan->members.count; i++)
        add(disk, errand, scan->members.items[i]->path,
            digest_to_json(&scan->members.items[i]->sha256));
    for (size_t i = 0; i < scan->links.count; i++)
        add(disk, errand, scan->links.items[i].path,
            json_pack("{ss}", "link", scan->links.items[i].target));
    size_t i;
    const json_t *skipped;
    json_array_foreach (doc_at(scan->report, "skipped"), i, skipped)
        add(disk, errand, doc_text(skipped, "path"), json_null());
    return disk;
}

static bool read_folder(struct disk *disk, const char *path, const char *prefix,
                        struct error *error)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    struct errand errand = {
        {(char *)path, (char *)path, fd, .directory = true}, prefix, disk->options};
    json_t *found = worker_run(&(struct job){list_folder, &errand, {fd}, 1, true}, error);
    close(fd);
    if (!found)
        return error_prefix(error, "%s", path);
    json_object_update_new(disk->entries, found);
    return true;
}

static bool holds(struct arena *arena, const char *folder, const char *name)
{
    return access(arena_printf(arena, "%s/%s", folder, name), F_OK) == 0;
}

bool disk_read(struct disk *disk, struct arena *arena, const struct options *options,
               struct error *error)
{
    const char *named = options->installed;
    struct bytes folder = bytes_str(named);
    while (folder.size > 1 && bytes_ends(folder, BYTES("/")))
        folder.size--;
    bool is_project = !bytes_is(bytes_after_last(folder, '/'), "node_modules") &&
                      (holds(arena, named, "node_modules") || holds(arena, named, "package.json"));
    *disk = (struct disk){
        .arena = arena,
        .options = options,
        .modules = is_project ? arena_printf(arena, "%s/node_modules", named) : named,
        .project = is_project ? named : arena_printf(arena, "%s/..", named),
        .entries = doc_adopt(arena, json_object()),
    };
    return read_folder(disk, disk->modules, "node_modules", error);
}

bool disk_read_around(struct disk *disk, struct bytes folder, struct error *error)
{
    if (bytes_starts(folder, BYTES("/")) || path_climbs(folder))
        return true;
    struct buffer tidy = {0};
    path_tidy(&tidy, folder);
    folder = arena_copy(disk->arena, buffer_bytes(&tidy));
    buffer_free(&tidy);
    for (; folder.size && map_add(disk->arena, &disk->visited, folder);
         folder = bytes_before_last(folder, '/')) {
        const char *prefix = arena_printf(disk->arena, "%.*s/node_modules", BYTES_ARG(folder));
        const char *path = disk_path(disk, prefix);
        if (access(path, F_OK) == 0 && !read_folder(disk, path, prefix, error))
            return false;
    }
    return true;
}

const char *disk_path(const struct disk *disk, const char *path)
{
    struct bytes rest = bytes_str(path);
    if (bytes_consume(&rest, BYTES("node_modules/")))
        return arena_printf(disk->arena, "%s/%.*s", disk->modules, BYTES_ARG(rest));
    return path[0] == '/' ? path : arena_printf(disk->arena, "%s/%s", disk->project, path);
}
