/* --installed: a node_modules folder against the tarballs that its lockfile names. */
#include "formats/base/map.h"
#include "inspect/model/roster.h"
#include "inspect/tree/bins.h"
#include "inspect/tree/disk.h"
#include "inspect/tree/survey.h"

#include <sys/stat.h>

enum difference { CHANGED, MISSING, EXTRA, DIFFERENCES };

/*
 * A folder that the lockfile fills with one package. A file belongs to the deepest one around it.
 */
struct site {
    const struct node *node;
    const char *path;
    const char *omit; /* the --omit groups that may leave it out, or NULL */
    bool present;
    json_t *paths[DIFFERENCES];
};

struct comparison {
    struct survey *survey;
    struct arena *arena;
    struct disk disk;
    LIST_OF(struct site *) sites;
    struct site nowhere;  /* for files in no package */
    struct map by_path;   /* the sites */
    struct map locations; /* all of the lockfile's, bundled ones too */
    struct bins bins;
    json_t *result;
    size_t matched, uncompared;
};

static const char MODULES[] = "node_modules";

static bool is_link(const struct site *site)
{
    return doc_text_is(site->node->package, "source", "link");
}

/* A local folder that npm has packed and installed, where it usually links to it. */
static bool is_copy(const struct comparison *comparison, const struct site *site)
{
    return json_is_true(doc_at(site->node->package, "copied")) &&
           !json_object_get(comparison->disk.entries, site->path);
}

/* Only a verified tarball says what should be there. */
static json_t *files_of(const struct site *site)
{
    const struct node *node = site->node;
    return node && doc_text_is(node->package, "status", "verified") &&
                   json_is_true(doc_at(node->contents, "complete"))
               ? doc_at(node->contents, "files")
               : NULL;
}

static struct site *site_around(struct comparison *comparison, struct bytes path)
{
    while ((path = bytes_before_last(path, '/')).size) {
        struct site *site = map_get(&comparison->by_path, path);
        if (site)
            return site;
    }
    return &comparison->nowhere;
}

static void add_site(struct comparison *comparison, const struct node *node, const json_t *location)
{
    struct arena *arena = comparison->arena;
    const char *path = doc_text(location, "path");
    if (!path || !map_add(arena, &comparison->locations, bytes_str(path)) ||
        doc_text_is(node->package, "source", "bundled"))
        return;
    struct site *site = ARENA_NEW(arena, struct site);
    *site = (struct site){node, path, doc_text(location, "omit")};
    *LIST_PUSH(arena, &comparison->sites) = site;
    *map_slot(arena, &comparison->by_path, bytes_str(path)) = site;

    size_t i;
    const json_t *inner;
    bins_add(&comparison->bins, path,
             is_link(site) ? node->package : doc_at(node->contents, "package"));
    json_array_foreach (doc_at(node->contents, "package.bundled"), i, inner)
        bins_add(&comparison->bins, arena_printf(arena, "%s/%s", path, doc_text(inner, "path")),
                 inner);
}

/* False, with the reason, if there is nothing that could be compared. */
static bool read_disk(struct comparison *comparison, struct error *error)
{
    struct disk *disk = &comparison->disk;
    if (!disk_read(disk, comparison->arena, comparison->survey->options, error))
        return false;
    for (size_t i = 0; i < comparison->sites.count; i++) {
        const struct site *site = comparison->sites.items[i];
        const json_t *link = json_object_get(json_object_get(disk->entries, site->path), "link");
        if (!is_link(site) && bytes_contains(doc_bytes(link), BYTES(".store/")))
            return error_set(error, "npm's --install-strategy=linked does not put packages where "
                                    "the lockfile says");
        if (is_link(site) && !is_copy(comparison, site) &&
            !disk_read_around(disk, doc_bytes(doc_at(site->node->package, "url")), error))
            return false;
    }
    return json_object_size(disk->entries) || !comparison->sites.count ||
           error_set(error, "nothing is installed in %s", disk->modules);
}

static void differ(struct comparison *comparison, struct site *site, enum difference difference,
                   const char *path)
{
    if (!site->paths[difference])
        site->paths[difference] = doc_adopt(comparison->arena, json_array());
    json_array_append_new(site->paths[difference], doc_string(bytes_str(path)));
}

/* A link in .bin must lead to the file that a package there declares for that name. */
static bool is_command(struct comparison *comparison, const char *path, const char *target)
{
    struct bytes folder = bytes_before_last(bytes_str(path), '/');
    if (!target || !bytes_ends(folder, BYTES("node_modules/.bin")))
        return false;
    if (bins_declare(&comparison->bins, path, target))
        return true;
    if (strncmp(target, "../", 3) != 0 || strstr(target + 2, "/../"))
        return false;
    const struct site *site = site_around(
        comparison, bytes_str(arena_printf(comparison->arena, "%.*s%s",
                                           BYTES_ARG(bytes_before_last(folder, '/')), target + 2)));
    /* Nothing says what an unverified package declares, or a folder in a version 1 lockfile. */
    bool unknown =
        site->node && !files_of(site) && !doc_at(site->node->package, "bins") &&
        bytes_equal(disk_modules_around(bytes_str(site->path)), bytes_before_last(folder, '/'));
    comparison->uncompared += unknown;
    return unknown;
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static void compare_link(struct comparison *comparison, struct site *site)
{
    const char *target = doc_text(site->node->package, "url");
    site->present = true;
    if (!is_same_folder(disk_path(&comparison->disk, site->path),
                        disk_path(&comparison->disk, target ? target : ".")))
        differ(comparison, site, CHANGED, site->path);
}

static void compare_file(struct comparison *comparison, const char *path, const json_t *found)
{
    struct site *site = map_get(&comparison->by_path, bytes_str(path));
    if (site && is_link(site)) {
        compare_link(comparison, site);
        return;
    }
    if (is_command(comparison, path, doc_text(found, "link")) ||
        (strcmp(path, "node_modules/.package-lock.json") == 0 && json_is_string(found)))
        return;
    site = site_around(comparison, bytes_str(path));
    site->present = true;
    if (site->node && (!is_link(site) || is_copy(comparison, site)) && !files_of(site)) {
        comparison->uncompared++;
        return;
    }
    const char *inner = site->node ? path + strlen(site->path) + 1 : NULL;
    const json_t *expected = inner ? json_object_get(files_of(site), inner) : NULL;
    if (!expected)
        differ(comparison, site, EXTRA, path);
    else if (json_equal(found, expected) ||
             json_equal(found, json_object_get(doc_at(site->node->contents, "rewritten"), inner)))
        comparison->matched++;
    else
        differ(comparison, site, CHANGED, path);
}

/* npm removes a package inside a tarball's node_modules that the lockfile does not list. */
static bool is_pruned(struct comparison *comparison, const struct site *site, struct bytes path)
{
    if (!bytes_starts(bytes_from(path, strlen(site->path)), BYTES("/node_modules/")))
        return false;
    for (; path.size > strlen(site->path); path = bytes_before_last(path, '/'))
        if (bytes_is(bytes_after_last(disk_modules_around(path), '/'), MODULES) &&
            !bytes_starts(bytes_after_last(path, '/'), BYTES("@")))
            return !map_get(&comparison->locations, path);
    return false;
}

static void find_missing(struct comparison *comparison, struct site *site)
{
    if (!site->present) {
        differ(comparison, site, MISSING, site->path);
        return;
    }
    struct buffer path = {0};
    const char *inner;
    json_t *digest;
    json_object_foreach (files_of(site), inner, digest) {
        path.size = 0;
        buffer_printf(&path, "%s/%s", site->path, inner);
        if (!json_object_get(comparison->disk.entries, buffer_string(&path)) &&
            site_around(comparison, buffer_bytes(&path)) == site &&
            !is_pruned(comparison, site, buffer_bytes(&path)))
            differ(comparison, site, MISSING, buffer_string(&path));
    }
    buffer_free(&path);
}

/*
 * npm leaves out any optional package that does not suit, and the other groups only as a whole. A
 * devOptional package can go only with the dev group, but may also stay without it.
 */
static bool is_omitted(const struct site *site, const struct map *installed)
{
    for (struct bytes groups = bytes_str(site->omit), group; bytes_split(&groups, ' ', &group);)
        if (bytes_is(group, "optional") ||
            !map_get(installed, bytes_is(group, "devOptional") ? BYTES("dev") : group))
            return true;
    return false;
}

static void find_all_missing(struct comparison *comparison)
{
    struct map installed = {0};
    for (size_t i = 0; i < comparison->sites.count; i++) {
        const struct site *site = comparison->sites.items[i];
        struct bytes groups = bytes_str(site->present ? site->omit : NULL);
        for (struct bytes group; bytes_split(&groups, ' ', &group);)
            map_add(comparison->arena, &installed, group);
    }
    for (size_t i = 0; i < comparison->sites.count; i++) {
        struct site *site = comparison->sites.items[i];
        if (!site->present && (site->path[0] == '/' || strstr(site->path, "../")))
            comparison->uncompared++;
        else if (!site->present && is_omitted(site, &installed))
            json_array_append_new(doc_array(comparison->result, "omitted"),
                                  doc_string(bytes_str(site->path)));
        else
            find_missing(comparison, site);
    }
}

static const struct {
    const char *key;
    enum tree_rule rule;
} kinds[DIFFERENCES] = {
    [CHANGED] = {"changed", TREE_INSTALLED_CHANGED},
    [MISSING] = {"missing", TREE_INSTALLED_MISSING},
    [EXTRA] = {"extra", TREE_INSTALLED_EXTRA},
};

static void report_site(struct comparison *comparison, const struct site *site,
                        enum difference kind)
{
    json_t *paths = site->paths[kind];
    if (!paths)
        return;
    struct roster roster = {0};
    doc_sort_unique(paths);
    json_array_extend(doc_array(comparison->result, kinds[kind].key), paths);
    for (size_t i = 0; i < json_array_size(paths); i++)
        roster_add(&roster, "%s", json_string_value(json_array_get(paths, i)));
    const struct node *node = site->node;
    bool scripted = node && json_object_size(doc_at(node->contents, "package.install_scripts"));
    json_t *finding = roster_report(
        &roster, comparison->survey->report, &tree_rules[kinds[kind].rule],
        json_string_value(json_array_get(paths, 0)),
        arena_printf(comparison->arena, "%s%s: %s", node ? node->id : "outside every package",
                     scripted ? " (which has an install script)" : "", kinds[kind].key));
    json_object_set(finding, "paths", paths);
    if (node)
        doc_set_text(finding, "package", node->id);
}

static void report_all(struct comparison *comparison)
{
    struct buffer detail = {0};
    size_t omitted = json_array_size(doc_array(comparison->result, "omitted"));
    /* Any empty folder would pass for an install that left every package out. */
    bool vacant = omitted && !comparison->matched;
    enum check status = comparison->uncompared || vacant ? CHECK_UNAVAILABLE : CHECK_VERIFIED;
    buffer_printf(&detail, "%zu files match their tarballs", comparison->matched);
    for (enum difference kind = 0; kind < DIFFERENCES; kind++) {
        for (size_t i = 0; i < comparison->sites.count; i++)
            report_site(comparison, comparison->sites.items[i], kind);
        report_site(comparison, &comparison->nowhere, kind);
        json_t *paths = doc_array(comparison->result, kinds[kind].key);
        doc_sort_unique(paths);
        if (json_array_size(paths)) {
            status = CHECK_MISMATCH;
            buffer_printf(&detail, ", %zu %s", json_array_size(paths), kinds[kind].key);
        }
    }
    if (comparison->uncompared)
        buffer_printf(&detail, ", %zu not compared for want of a verified tarball",
                      comparison->uncompared);
    if (omitted)
        buffer_printf(&detail, "; optional, dev or peer packages left out: %zu", omitted);
    doc_set_integer(comparison->result, "matched", comparison->matched);
    doc_set_integer(comparison->result, "uncompared", comparison->uncompared);
    report_check(comparison->survey->report, "installed", status, true, "%s",
                 buffer_string(&detail));
    buffer_free(&detail);
}

void survey_compare_installed(struct survey *survey)
{
    if (!survey_is_npm(survey)) {
        report_check(survey->report, "installed", CHECK_UNAVAILABLE, true,
                     "only npm's lockfiles say where each package is installed");
        return;
    }
    struct comparison comparison = {survey, &survey->arena, .bins.arena = &survey->arena};
    for (size_t i = 0; i < survey->nodes.count; i++) {
        const json_t *locations = doc_at(survey->nodes.items[i].package, "locations");
        for (size_t j = 0; j < json_array_size(locations); j++)
            add_site(&comparison, &survey->nodes.items[i], json_array_get(locations, j));
    }
    struct error error;
    if (!read_disk(&comparison, &error)) {
        report_check(survey->report, "installed", CHECK_UNAVAILABLE, true, "%s", error.message);
        return;
    }
    comparison.result = doc_object(survey->report, "installed");
    const char *path;
    json_t *found;
    json_object_foreach (comparison.disk.entries, path, found)
        compare_file(&comparison, path, found);
    find_all_missing(&comparison);
    for (size_t i = 0; i < comparison.bins.commands.count; i++) {
        const struct command_link *command = &comparison.bins.commands.items[i];
        if (bins_is_supplanted(&comparison.bins, command, comparison.disk.entries))
            differ(&comparison, site_around(&comparison, bytes_str(command->file)), MISSING,
                   command->link);
    }
    report_all(&comparison);
}
