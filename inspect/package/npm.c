/* An npm package: its package.json, and what npm infers from the files around it. */
#include "formats/base/map.h"
#include "formats/package/package.h"
#include "inspect/model/roster.h"
#include "inspect/package/ecosystems.h"

/* What a visit keeps of a package.json. One that is seldom needed is kept as text. */
struct parsed {
    json_t *manifest;
    const char *failure;
    struct bytes text;
};

enum { LARGEST_KEPT_TEXT = 256 * 1024 };

/* "node_modules/a/package.json", with any scopes, and further node_modules between. */
static bool is_bundled_manifest(struct bytes path)
{
    struct bytes name;
    while (bytes_consume(&path, BYTES("node_modules/")) && bytes_split(&path, '/', &name)) {
        if (bytes_starts(name, BYTES("@")))
            bytes_split(&path, '/', &name);
        if (bytes_is(path, "package.json"))
            return true;
    }
    return false;
}

static void parse(struct arena *arena, struct parsed *parsed, struct bytes text)
{
    struct error error;
    parsed->manifest = doc_adopt(arena, package_parse_npm(text, &error));
    if (!parsed->manifest)
        parsed->failure = arena_string(arena, bytes_str(error.message));
}

void package_visit_npm(struct visit *visit)
{
    struct bytes path = bytes_str(visit->member->path);
    bool is_root = bytes_is(path, "package.json");
    /* A directory's node_modules is what was installed there, not part of the package. */
    if (!is_root &&
        !(visit->scan->container == CONTAINER_NPM && bytes_ends(path, BYTES("/package.json"))))
        return;
    struct parsed *parsed = ARENA_NEW(visit->arena, struct parsed);
    if (is_root || is_bundled_manifest(path))
        parse(visit->arena, parsed, visit->data);
    else if (visit->data.size <= LARGEST_KEPT_TEXT)
        parsed->text = arena_copy(visit->arena, visit->data);
    else
        parsed->failure = "it is too large for a linked folder's manifest";
    visit->member->facts[ANALYSIS_PACKAGE] = parsed;
}

/* NULL, with a finding, if it could not be parsed. */
static json_t *manifest_of(struct scan *scan, const struct member *member)
{
    struct parsed *parsed = member->facts[ANALYSIS_PACKAGE];
    if (parsed && !parsed->manifest && !parsed->failure)
        parse(&scan->arena, parsed, parsed->text);
    if (parsed && parsed->manifest)
        return parsed->manifest;
    report_finding(scan->report, &package_rules[PACKAGE_MANIFEST_UNREADABLE], member->path, "%s",
                   parsed ? parsed->failure : "it was not read");
    return NULL;
}

/* The folders that hold a binding.gyp, in any letter case: Windows and macOS ignore it. */
static struct map find_gyp_files(struct scan *scan)
{
    struct map by_folder = {0};
    for (size_t i = 0; i < scan->members.count; i++) {
        struct member *member = scan->members.items[i];
        struct bytes path = bytes_str(member->path);
        struct bytes name = bytes_after_last(path, '/');
        if (bytes_is_nocase(name, "binding.gyp"))
            *map_slot(&scan->arena, &by_folder, bytes_first(path, path.size - name.size)) = member;
    }
    return by_folder;
}

/* `gyp` may be NULL. */
static void add_implicit_build(struct scan *scan, json_t *package, const json_t *manifest,
                               const struct member *gyp)
{
    json_t *scripts = json_object_get(package, "install_scripts");
    if (!gyp || json_object_get(scripts, "install") || json_object_get(scripts, "preinstall"))
        return;
    if (json_is_false(json_object_get(manifest, "gypfile"))) {
        doc_set_text(package, "implicit_build", "lockfile");
        report_finding(scan->report, &package_rules[PACKAGE_GYP_DISABLED], gyp->path,
                       "an install from a lockfile runs `" PACKAGE_GYP_COMMAND
                       "`, although gypfile is false");
        return;
    }
    doc_set_text(package, "implicit_build", "always");
    /* Hooks are listed in the order in which they run. */
    json_t *ordered = json_pack("{ss}", "install", PACKAGE_GYP_COMMAND);
    json_object_update(ordered, scripts);
    json_object_set_new(package, "install_scripts", ordered);
}

static void flag_scripts(struct scan *scan, const json_t *package, const char *path)
{
    struct roster roster = {0};
    bool implicit = doc_text_is(package, "implicit_build", "always");
    const char *hook;
    json_t *command;
    json_object_foreach (json_object_get(package, "install_scripts"), hook, command)
        roster_add(&roster, "%s `%s`%s", hook, json_string_value(command),
                   implicit && strcmp(hook, "install") == 0 ? " (implied by binding.gyp)" : "");
    roster_report(&roster, scan->report, &package_rules[PACKAGE_INSTALL_SCRIPT], path,
                  "runs at install");
}

/* Without `bin`, each file under `directories.bin` that is not hidden becomes a command. */
static void add_directory_bins(struct scan *scan, json_t *package)
{
    struct bytes named = doc_bytes(doc_at(scan->manifest, "directories.bin"));
    if (!named.size || json_object_size(json_object_get(package, "bins")))
        return;
    struct bytes folder = bytes_str(package_inner_path(&scan->arena, named));
    for (size_t i = 0; i < scan->members.count; i++) {
        const struct member *member = scan->members.items[i];
        struct bytes rest = bytes_str(member->path);
        if (member->depth || !bytes_consume(&rest, folder) ||
            (folder.size && !bytes_consume(&rest, BYTES("/"))))
            continue;
        if (!bytes_starts(rest, BYTES(".")) && !bytes_contains(rest, BYTES("/.")))
            package_add_bin(package, rest, bytes_str(member->path));
    }
}

/* The packages inside this one: those in its node_modules, and folders that `file:` links to. */
struct inner_packages {
    struct scan *scan;
    const struct map *gyp_files;
    struct map seen;
    LIST_OF(const char *) manifests; /* paths; npm needs no such file to build a binding.gyp */
};

static void want_inner(struct inner_packages *inner, const char *manifest)
{
    if (map_add(&inner->scan->arena, &inner->seen, bytes_str(manifest)))
        *LIST_PUSH(&inner->scan->arena, &inner->manifests) = manifest;
}

static void want_linked(struct inner_packages *inner, const json_t *package, struct bytes folder)
{
    struct arena *arena = &inner->scan->arena;
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(package, "dependencies"), i, item) {
        if (!doc_text_is(item, "source", "file") || doc_text_is(item, "kind", "dev"))
            continue;
        struct bytes spec = doc_bytes(doc_at(item, "spec"));
        if (bytes_starts_nocase(spec, "file:"))
            spec = bytes_from(spec, strlen("file:"));
        const char *manifest =
            package_inner_path(arena, bytes_str(arena_printf(arena, "%.*s%.*s/package.json",
                                                             BYTES_ARG(folder), BYTES_ARG(spec))));
        if (scan_member(inner->scan, bytes_str(manifest)))
            want_inner(inner, manifest);
    }
}

static json_t *describe_inner(struct inner_packages *inner, const char *path)
{
    struct scan *scan = inner->scan;
    struct bytes folder = bytes_first(bytes_str(path), strlen(path) - strlen("package.json"));
    const struct member *member = scan_member(scan, bytes_str(path));
    const struct member *gyp = map_get(inner->gyp_files, folder);
    const json_t *manifest = member ? manifest_of(scan, member) : NULL;
    json_t *package = package_from_npm(manifest);
    json_t *prepare = doc_at(package, "source_scripts.prepare");
    add_implicit_build(scan, package, manifest, gyp);
    if (prepare && !is_bundled_manifest(bytes_str(path)))
        json_object_set(doc_at(package, "install_scripts"), "prepare", prepare);
    flag_scripts(scan, package, member || !gyp ? path : gyp->path);
    want_linked(inner, package, folder);
    json_t *item = json_pack(
        "{so sO sO sO sO}", "path", doc_string(bytes_first(folder, folder.size - 1)), "name",
        doc_at(package, "name"), "version", doc_at(package, "version"), "install_scripts",
        doc_at(package, "install_scripts"), "bins", doc_at(package, "bins"));
    json_decref(package);
    return item;
}

static void want_bundled(struct inner_packages *inner, const struct member *member)
{
    struct bytes path = bytes_str(member->path);
    struct bytes name = bytes_after_last(path, '/');
    if (member->depth || !(bytes_is(name, "package.json") || bytes_is_nocase(name, "binding.gyp")))
        return;
    const char *manifest = arena_printf(&inner->scan->arena, "%.*spackage.json",
                                        (int)(path.size - name.size), member->path);
    if (is_bundled_manifest(bytes_str(manifest)))
        want_inner(inner, manifest);
}

static void add_bundled(struct scan *scan, json_t *package, const struct map *gyp_files)
{
    struct roster roster = {0};
    struct inner_packages inner = {scan, gyp_files};
    json_t *bundled = doc_array(package, "bundled");
    if (scan->container != CONTAINER_NPM)
        return;
    map_add(&scan->arena, &inner.seen, BYTES("package.json"));
    for (size_t i = 0; i < scan->members.count; i++)
        want_bundled(&inner, scan->members.items[i]);
    want_linked(&inner, package, BYTES(""));
    for (size_t i = 0; i < inner.manifests.count; i++) {
        json_t *item = describe_inner(&inner, inner.manifests.items[i]);
        struct bytes path = doc_bytes(doc_at(item, "path"));
        json_array_append_new(bundled, item);
        if (bytes_consume(&path, BYTES("node_modules/")))
            roster_add(&roster, "%.*s", BYTES_ARG(path));
    }
    roster_report(&roster, scan->report, &package_rules[PACKAGE_BUNDLED], "node_modules",
                  "ships its own copies");
}

static void add_shrinkwrap(struct scan *scan, json_t *package)
{
    const struct member *member = scan_member(scan, BYTES("npm-shrinkwrap.json"));
    json_object_set_new(package, "shrinkwrap", json_boolean(member));
    if (member)
        report_finding(scan->report, &package_rules[PACKAGE_SHRINKWRAP], member->path,
                       "this file, not package.json, decides which dependencies npm installs");
}

json_t *package_describe_npm(struct scan *scan)
{
    const struct member *member = scan_member(scan, BYTES("package.json"));
    if (!member) {
        /* In an archive that was not read to its end, it may only have been out of reach. */
        if (scan->container == CONTAINER_NPM && !json_is_false(doc_at(scan->report, "complete")))
            report_finding(scan->report, &package_rules[PACKAGE_MANIFEST_MISSING], "package.json",
                           "there is no package.json in the package's root folder");
        for (size_t i = 0; i < scan->links.count; i++)
            if (strcmp(scan->links.items[i].path, "package.json") == 0)
                report_finding(scan->report, &package_rules[PACKAGE_MANIFEST_UNREADABLE],
                               "package.json", "it is a link to %s, which is not followed",
                               scan->links.items[i].target);
        return NULL;
    }
    scan->manifest = doc_adopt(&scan->arena, json_incref(manifest_of(scan, member)));
    if (!scan->manifest)
        return NULL;

    json_t *package = package_from_npm(scan->manifest);
    doc_set_text(package, "manifest", member->path);
    struct map gyp_files = find_gyp_files(scan);
    add_implicit_build(scan, package, scan->manifest, map_get(&gyp_files, BYTES("")));
    flag_scripts(scan, package, member->path);
    add_directory_bins(scan, package);
    add_bundled(scan, package, &gyp_files);
    add_shrinkwrap(scan, package);
    return package;
}
