/* The report's `package`: what the archive says it is, what it needs and what it runs. */
#include "formats/base/doc.h"
#include "inspect/model/roster.h"
#include "inspect/package/ecosystems.h"
#include "inspect/scan/analyses.h"

static bool is_npm(const struct scan *scan)
{
    return scan->container == CONTAINER_NPM || scan->container == CONTAINER_DIRECTORY;
}

static void visit_member(struct visit *visit)
{
    if (visit->member->depth)
        return;
    if (is_npm(visit->scan))
        package_visit_npm(visit);
    else
        package_visit_other(visit);
}

static void flag_unregistered(struct scan *scan, const json_t *package)
{
    struct roster roster = {0};
    const json_t *dependencies = json_object_get(package, "dependencies");
    for (size_t i = 0; i < json_array_size(dependencies); i++) {
        const json_t *item = json_array_get(dependencies, i);
        /* In a checkout, a path is how a project names its own parts. */
        bool outside = doc_text_is(item, "source", "git") || doc_text_is(item, "source", "url") ||
                       (doc_text_is(item, "source", "file") && !scan->source->directory);
        if (outside && !doc_text_is(item, "kind", "dev"))
            roster_add(&roster, "%s (%s)", json_string_value(doc_at(item, "name")),
                       json_string_value(doc_at(item, "spec")));
    }
    roster_report(&roster, scan->report, &package_rules[PACKAGE_UNREGISTERED_DEPENDENCY],
                  doc_text(package, "manifest"), "not from the registry");
}

static void finish(struct scan *scan)
{
    json_t *package = is_npm(scan) ? package_describe_npm(scan) : package_describe_other(scan);
    if (package)
        flag_unregistered(scan, package);
    if (scan->manifest && scan->source->registry)
        package_compare_registry(scan, package);
    json_object_set_new(scan->report, "package", package ? package : json_null());
}

static bool ignores_text(const struct visit *head)
{
    return head->member->depth || (is_npm(head->scan) && !bytes_ends(bytes_str(head->member->path),
                                                                     BYTES("package.json")));
}

const struct analysis_steps package_analysis = {NULL, visit_member, finish, ignores_text};
