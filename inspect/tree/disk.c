#include "inspect/tree/disk.h"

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

bool disk_read(json_t *disk, const char *path, const char *prefix, const struct options *options,
               struct error *error)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    struct errand errand = {{(char *)path, (char *)path, fd, .directory = true}, prefix, options};
    json_t *found = worker_run(&(struct job){list_folder, &errand, {fd}, 1, true}, error);
    close(fd);
    if (!found)
        return error_prefix(error, "%s", path);
    json_object_update_new(disk, found);
    return true;
}
