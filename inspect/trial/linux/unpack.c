#include "inspect/trial/linux/unpack.h"

#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "inspect/scan/scan.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MODE_FILE = 0644, MODE_PROGRAM = 0755, FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_NOFOLLOW };

/*
 * Only the end of a scan tells which entries stay. So each is first written under a number, and
 * those that stay are then linked into place.
 */
struct unpacking {
    struct arena arena;
    int root;
    unsigned prefix; /* random, so that no member is named like a numbered file */
    size_t count;
    struct map by_digest; /* for hard links, which have no visit of their own */
    int failure;          /* the first errno */
};

static char *numbered(struct arena *arena, const struct unpacking *unpacking, size_t number)
{
    return arena_printf(arena, ".%08x-%zu", unpacking->prefix, number);
}

static bool is_program(const struct scan *scan, const struct member *member)
{
    return scan->container == CONTAINER_FILE || !member->mode_known || (member->mode & 0111);
}

static void write_numbered(struct visit *visit, void *context)
{
    struct unpacking *unpacking = context;
    if (unpacking->failure)
        return;
    char *name = numbered(visit->arena, unpacking, unpacking->count++);
    int fd = openat(unpacking->root, name, O_WRONLY | O_CREAT | O_EXCL,
                    is_program(visit->scan, visit->member) ? MODE_PROGRAM : MODE_FILE);
    if (fd < 0 || !file_write_all(fd, visit->data))
        unpacking->failure = errno;
    close(fd);
    visit->member->facts[ANALYSIS_COUNT] = name;
    *map_slot(&unpacking->arena, &unpacking->by_digest,
              arena_copy(&unpacking->arena, digest_bytes(&visit->member->sha256))) = name;
}

/* Makes and opens the folder of `*path`, through no link and no "..", and leaves the last name. */
static int open_parent(struct unpacking *unpacking, const char **path)
{
    int folder = dup(unpacking->root);
    for (const char *slash; folder >= 0 && (slash = strchr(*path, '/')); *path = slash + 1) {
        char *name = arena_string(&unpacking->arena, bytes_of(*path, (size_t)(slash - *path)));
        mkdirat(folder, name, MODE_PROGRAM);
        errno = EXDEV;
        int next = !*name || strcmp(name, "..") == 0 ? -1 : openat(folder, name, FOLDER_FLAGS);
        close(folder);
        folder = next;
    }
    return folder;
}

static bool place(struct unpacking *unpacking, const char *path, const char *from, bool symbolic,
                  struct error *error)
{
    const char *name = path;
    int folder = open_parent(unpacking, &name);
    bool ok = folder >= 0 && (symbolic ? symlinkat(from, folder, name)
                                       : linkat(unpacking->root, from, folder, name, 0)) == 0;
    if (!ok)
        error_set(error, "%s: %s", path,
                  errno == EXDEV ? "the path leads out of the archive" : strerror(errno));
    close(folder);
    return ok;
}

static void add_line(struct hasher *tree, const char *type, const char *path, const char *content)
{
    const char *const fields[] = {type, path, content};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        hasher_add(tree, bytes_of(fields[i], strlen(fields[i]) + 1));
}

static bool place_all(struct unpacking *unpacking, const struct scan *scan, struct hasher *tree,
                      struct error *error)
{
    for (size_t i = 0; i < scan->members.count; i++) {
        const struct member *member = scan->members.items[i];
        const char *from = member->visited
                               ? member->facts[ANALYSIS_COUNT]
                               : map_get(&unpacking->by_digest, digest_bytes(&member->sha256));
        if (!from)
            return error_set(error, "%s: its content was not read", member->path);
        if (!place(unpacking, member->path, from, false, error))
            return false;
        add_line(tree, is_program(scan, member) ? "program" : "file", member->path,
                 digest_to_hex(&member->sha256).text);
    }
    for (size_t i = 0; i < scan->links.count; i++) {
        const struct scan_link *link = &scan->links.items[i];
        if (!place(unpacking, link->path, link->target, true, error))
            return false;
        add_line(tree, "link", link->path, link->target);
    }
    for (size_t i = 0; i < unpacking->count; i++)
        unlinkat(unpacking->root, numbered(&unpacking->arena, unpacking, i), 0);
    return true;
}

static bool check_complete(const json_t *report, struct error *error)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (doc_at(report, "findings"), i, finding) {
        const struct rule *rule = rule_named(doc_text(finding, "rule"));
        if (rule && rule->incomplete)
            return error_set(error, "%s", doc_text(finding, "message"));
    }
    return json_is_true(doc_at(report, "complete")) || error_set(error, "not read to its end");
}

static json_t *finish(struct unpacking *unpacking, struct scan *scan, struct error *error)
{
    size_t files = scan->members.count;
    struct hasher *hasher = hasher_new(DIGEST_SHA256);
    bool ok = (!unpacking->failure || error_set(error, "%s", strerror(unpacking->failure))) &&
              check_complete(scan->report, error) && place_all(unpacking, scan, hasher, error);
    struct digest tree = hasher_finish(hasher);
    const struct digest *archive = scan_digest(scan, DIGEST_SHA256);
    if (!ok)
        return NULL;
    bool single = scan->container == CONTAINER_FILE && files;
    return json_pack("{so*sIsoss*}", "archive", archive ? digest_to_json(archive) : NULL, "files",
                     (json_int_t)files, "sha256", digest_to_json(&tree), "only",
                     single ? scan->members.items[0]->path : NULL);
}

json_t *unpack_archive(int fd, enum reading reading, const char *folder, struct error *error)
{
    char name[] = "program";
    struct unpacking unpacking = {.root = open(folder, FOLDER_FLAGS), .prefix = arc4random()};
    const struct source source = {.label = name, .name = name, .fd = fd};
    const struct options options = {.command = COMMAND_TRIAL, .jobs = 1, .reading = reading};
    const struct request request = {
        .options = &options,
        .digests = DIGEST_BIT(DIGEST_SHA256),
        .jobs = 1,
        .reading = reading,
        .shallow = true,
        .visitor = write_numbered,
        .context = &unpacking,
    };
    struct scan *scan = scan_run(&source, &request);
    json_t *result = finish(&unpacking, scan, error);
    scan_free(scan);
    close(unpacking.root);
    arena_free(&unpacking.arena);
    return result;
}
