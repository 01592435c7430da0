/* --deps: the tree that installing a reported package would bring today. */
#include "formats/package/package.h"
#include "inspect/fetch/resolve.h"
#include "inspect/tree/survey.h"
#include "inspect/tree/tree.h"

static const char *group_of(const json_t *dependency)
{
    if (doc_text_is(dependency, "source", "bundled"))
        return NULL;
    return doc_text_is(dependency, "kind", "runtime")    ? "dependencies"
           : doc_text_is(dependency, "kind", "optional") ? "optionalDependencies"
           : doc_text_is(dependency, "kind", "peer")     ? "peerDependencies"
                                                         : NULL;
}

/* The tarball's dependencies, except where the registry lists others: npm installs those. */
static json_t *manifest_of(const json_t *package)
{
    json_t *manifest = json_object();
    size_t i;
    json_t *item;
    json_array_foreach (doc_at(package, "dependencies"), i, item)
        if (group_of(item) && doc_text(item, "name"))
            json_object_set(doc_object(manifest, group_of(item)), doc_text(item, "name"),
                            doc_at(item, "spec"));
    json_array_foreach (doc_at(package, "registry_differences"), i, item) {
        struct bytes name = bytes_str(doc_text(item, "field"));
        if (!bytes_consume(&name, BYTES("dependencies.")) || !doc_text(item, "registry"))
            continue;
        json_object_del(doc_at(manifest, "optionalDependencies"), (const char *)name.data);
        json_object_set(doc_object(manifest, "dependencies"), (const char *)name.data,
                        doc_at(item, "registry"));
    }
    return manifest;
}

static json_t *describe(struct arena *arena, const struct dependency *dependency)
{
    json_t *package = json_object();
    doc_set_text(package, "name", dependency->package.name);
    doc_set_text(package, "version", dependency->package.version);
    doc_set_text(package, "source", "registry");
    doc_set_text(package, "url", dependency->package.url);
    doc_set_text(package, "integrity", dependency->package.integrity);
    doc_set_text(package, "spec", dependency->spec);
    doc_set_text(package, "parent", dependency->parent);
    json_object_set_new(package, "optional", json_boolean(dependency->optional));
    if (json_is_true(doc_at(dependency->manifest, "hasInstallScript")))
        json_object_set_new(package, "announces_script", json_true());

    if (dependency->resolution == RESOLVED_OTHER_PLATFORM) {
        doc_set_text(package, "status", "skipped");
        doc_set_text(package, "detail", "optional, and for another platform");
    } else if (dependency->resolution != RESOLVED) {
        const char *source = package_spec_source(bytes_str(dependency->spec));
        if (dependency->resolution == UNRESOLVED_SOURCE) {
            doc_set_text(package, "source", source);
            doc_set_text(package, "url", dependency->spec);
        }
        if (!doc_text_is(package, "source", "git")) {
            doc_set_text(package, "status", "unavailable");
            doc_set_text(package, "detail",
                         arena_printf(arena, "%s: %s", dependency->spec, dependency->problem));
        }
    }
    return package;
}

void tree_add_dependencies(struct fetcher *fetcher, json_t *report, const struct options *options)
{
    const json_t *root = doc_at(report, "package");
    if (!doc_text_is(root, "ecosystem", "npm")) {
        report_check(report, "dependencies", CHECK_UNAVAILABLE, true,
                     "--deps needs an npm package with a readable package.json");
        return;
    }
    struct survey survey = {.fetcher = fetcher, .options = options, .report = report};
    struct dependency_tree tree = {0};
    struct error error;
    if (!resolve_tree(fetcher, &survey.arena, doc_adopt(&survey.arena, manifest_of(root)), &tree,
                      &error))
        report_finding(report, &tree_rules[TREE_UNREADABLE], NULL, "%s", error.message);
    if (json_is_true(doc_at(root, "shrinkwrap")))
        report_not_checked(report, "The package's npm-shrinkwrap.json was not followed.");

    json_t *packages = doc_adopt(&survey.arena, json_array());
    for (size_t i = 0; i < tree.all.count; i++)
        json_array_append_new(packages, describe(&survey.arena, &tree.all.items[i]));
    survey_run(&survey, packages);
    report_close(report);
    arena_free(&survey.arena);
}
