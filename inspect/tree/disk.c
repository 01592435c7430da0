#include "inspect/tree/disk.h"

#include "formats/archive/path.h"
#include "formats/base/doc.h"
#include "inspect/confine/worker.h"
#include "inspect/scan/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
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

/* Empty, with errno set, if it cannot be found. */
static struct bytes real_path(struct arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? arena_copy(arena, bytes_str(real)) : (struct bytes){0};
}

/* Node.js looks for a package's dependencies around its real path, where nothing was compared. */
static bool refuse_link(const char *path, struct error *error)
{
    return error_set(
        error, "%s is reached through a symbolic link, which changes what Node.js loads", path);
}

bool disk_read(struct disk *disk, struct arena *arena, const struct options *options,
               struct error *error)
{
    const char *named = options->installed;
    *disk = (struct disk){arena, options, named, .entries = doc_adopt(arena, json_object())};
    if (strcmp(basename(arena_string(arena, bytes_str(named))), "node_modules") == 0) {
        disk->project = dirname(arena_string(arena, bytes_str(named)));
    } else if (holds(arena, named, "node_modules") || holds(arena, named, "package.json")) {
        disk->project = named;
        disk->modules = arena_printf(arena, "%s/node_modules", named);
    } else {
        disk->project = arena_printf(arena, "%s/..", named);
        return read_folder(disk, named, "node_modules", error);
    }
    /* In another node_modules, wherever that is, packages still find each other first. */
    return read_folder(disk, disk->modules, "node_modules", error) &&
           (bytes_ends(real_path(arena, disk->modules), BYTES("/node_modules")) ||
            refuse_link(disk->modules, error));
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
        struct bytes real = real_path(disk->arena, path);
        if (!real.size && (errno == ENOENT || errno == ENOTDIR))
            continue;
        if (!real.size)
            return error_set(error, "%s: %s", path, strerror(errno));
        if (!bytes_consume(&real, real_path(disk->arena, disk->project)) ||
            !bytes_is(bytes_from(real, bytes_starts(real, BYTES("/"))), prefix))
            return refuse_link(path, error);
        if (!read_folder(disk, path, prefix, error))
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

struct bytes disk_modules_around(struct bytes path)
{
    path = bytes_before_last(path, '/');
    return bytes_starts(bytes_after_last(path, '/'), BYTES("@")) ? bytes_before_last(path, '/')
                                                                 : path;
}
