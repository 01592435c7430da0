/* From what was gathered to a verdict on each package, and one on the whole tree. */
#include "inspect/tree/survey.h"

#include "formats/base/map.h"
#include "formats/base/sri.h"
#include "formats/npm/url.h"
#include "formats/package/package.h"
#include "inspect/package/ecosystems.h"

#include <ctype.h>

#define BERRY_REASON "Yarn Berry's checksums cover Yarn's own zip files, not the published tarballs"

json_t *survey_finding(struct survey *survey, const struct node *node, enum tree_rule rule,
                       const char *path, const char *message)
{
    json_t *finding =
        report_finding(survey->report, &tree_rules[rule], path, "%s: %s", node->id, message);
    doc_set_text(finding, "package", node->id);
    return finding;
}

static bool has(const struct node *node, const char *key, const char *value)
{
    return doc_text_is(node->package, key, value);
}

static void set_status(struct node *node, const char *status, const char *detail)
{
    doc_set_text(node->package, "status", status);
    doc_set_text(node->package, "detail", detail);
}

static void conclude(struct survey *survey, struct node *node, enum tree_rule rule, const char *why)
{
    bool wrong = tree_rules[rule].severity == SEVERITY_HIGH;
    set_status(node, wrong ? "mismatch" : "unavailable", why);
    survey_finding(survey, node, rule, NULL, why);
}

/* NULL if `found`, a package.json's name and version, is what the entry says. */
static const char *other_identity(struct survey *survey, const struct node *node,
                                  const json_t *found)
{
    struct bytes name = doc_bytes(doc_at(found, "name"));
    struct bytes version = doc_bytes(doc_at(found, "version"));
    struct bytes expected = doc_bytes(doc_at(node->package, "version"));
    /* A dependent may call a URL, a path or a bundled folder by any name. */
    if ((!has(node, "source", "registry") ||
         bytes_equal(name, doc_bytes(doc_at(node->package, "name")))) &&
        (!expected.size || package_same_version(version, expected)))
        return NULL;
    return arena_printf(&survey->arena, "the tarball holds %.*s@%.*s",
                        BYTES_ARG(bytes_first(name, 214)), BYTES_ARG(bytes_first(version, 214)));
}

/* Whether `folder` ends in the whole name, so that "@evil/a" and "ba" are not "a". */
static bool ends_in_name(struct bytes folder, struct bytes name)
{
    if (!bytes_ends(folder, name))
        return false;
    folder.size -= name.size;
    if (!bytes_ends(folder, BYTES("/")))
        return false;
    folder.size--;
    return !bytes_starts(bytes_after_last(folder, '/'), BYTES("@"));
}

/*
 * A package.json can claim any name, but a registry's usual ".../NAME/-/NAME-VERSION.tgz" tells
 * whose upload it is.
 */
static bool url_names_another(struct survey *survey, const struct node *node)
{
    struct url url;
    if (!survey->format || !has(node, "source", "registry") ||
        !url_parse(&survey->arena, doc_bytes(doc_at(node->package, "url")), &url))
        return false;
    struct bytes path = url_decode(&survey->arena, bytes_str(url.path));
    size_t marker = bytes_find(path, BYTES("/-/"));
    if (marker == BYTES_NOT_FOUND)
        return false;
    struct bytes name = doc_bytes(doc_at(node->package, "name"));
    if (bytes_contains(path, BYTES("/..")) || bytes_contains(path, BYTES("\\")) ||
        !ends_in_name(bytes_first(path, marker), name))
        return true;
    struct bytes file = bytes_after_last(path, '/');
    struct bytes version = doc_bytes(doc_at(node->package, "version"));
    return version.size && bytes_consume(&file, bytes_after_last(name, '/')) &&
           bytes_consume(&file, BYTES("-")) && bytes_ends(file, BYTES(".tgz")) &&
           !package_same_version(bytes_first(file, file.size - strlen(".tgz")), version);
}

/* What is wrong with a tarball always counts; what is notable, only in an inspection. */
static void adopt_findings(struct survey *survey, const struct node *node)
{
    size_t i;
    json_t *finding;
    json_array_foreach (doc_at(node->contents, "findings"), i, finding) {
        const char *id = doc_text(finding, "rule");
        const struct rule *rule = id ? rule_named(id) : NULL;
        if (rule && !rule->incomplete &&
            rule->severity < (survey_inspects(survey) ? SEVERITY_MEDIUM : SEVERITY_HIGH))
            continue;
        json_object_set_new(
            finding, "message",
            doc_printf("%s: %.*s", node->id, BYTES_ARG(doc_bytes(doc_at(finding, "message")))));
        doc_set_text(finding, "package", node->id);
        json_array_append(doc_array(survey->report, "findings"), finding);
    }
    if (!json_is_true(doc_at(node->contents, "complete")))
        json_object_set_new(survey->report, "complete", json_false());
}

static void add_scripts(struct survey *survey, struct node *node)
{
    const json_t *found = doc_at(node->contents, "package");
    json_t *scripts = doc_object(node->package, "install_scripts");
    json_object_update(scripts, doc_at(found, "install_scripts"));
    if (survey->format && doc_text_is(found, "implicit_build", "lockfile"))
        doc_set_text(scripts, "install", PACKAGE_GYP_COMMAND);
    if (json_object_get(node->package, "announces_script") && !json_object_size(scripts))
        survey_finding(survey, node, TREE_ANNOUNCED_SCRIPT, NULL,
                       "is marked as having an install script, but its tarball has none");
}

static void add_inspection(struct survey *survey, struct node *node)
{
    json_object_set(node->package, "license", doc_at(node->contents, "package.license"));
    json_object_set(node->package, "size", doc_at(node->contents, "size"));
    json_object_set(node->package, "natives", doc_at(node->contents, "natives"));
    if (json_array_size(doc_at(node->contents, "package.bundled")))
        json_object_set(node->package, "bundled", doc_at(node->contents, "package.bundled"));
    add_scripts(survey, node);
}

/*
 * An install accepts any of several digests of one algorithm, and may prefer an algorithm that is
 * not known here. Either would let a server send other bytes than the ones that were checked.
 */
static bool pins_one_tarball(struct bytes integrity)
{
    struct bytes seen[DIGEST_KINDS] = {0};
    for (struct bytes word; bytes_split(&integrity, ' ', &word);) {
        enum digest_kind kind;
        if (!word.size)
            continue;
        for (size_t i = 0; i < word.size; i++)
            if (!isgraph(word.data[i]))
                return false;
        if (!sri_strongest(word, &kind) || !bytes_is(bytes_until(word, '-'), digest_name(kind)) ||
            (seen[kind].size && !bytes_equal(seen[kind], word)))
            return false;
        seen[kind] = word;
    }
    return true;
}

static void judge_tarball(struct survey *survey, struct node *node)
{
    const json_t *found = doc_at(node->contents, "package");
    const char *other = found ? other_identity(survey, node, found) : NULL;
    if (node->outcome == FETCHED_MISMATCH)
        conclude(survey, node, TREE_INTEGRITY_MISMATCH, node->problem);
    else if (other)
        conclude(survey, node, TREE_WRONG_PACKAGE, other);
    else if (url_names_another(survey, node))
        conclude(
            survey, node, TREE_WRONG_PACKAGE,
            arena_printf(&survey->arena, "its URL is that of another package or version: %s",
                         url_redact(&survey->arena, bytes_str(doc_text(node->package, "url")))));
    else if (!node->contents)
        conclude(survey, node, TREE_UNAVAILABLE, node->problem);
    else if (!found)
        set_status(node, "unavailable", "its package.json could not be read");
    else if (!node->checked)
        set_status(node, "unavailable",
                   survey_is_berry(survey) ? BERRY_REASON : "it has no integrity");
    else if (!pins_one_tarball(doc_bytes(doc_at(node->package, "integrity"))))
        conclude(survey, node, TREE_UNAVAILABLE,
                 "its integrity has several digests of one kind, or one that is not understood, so "
                 "an install may accept other bytes");
    else
        set_status(node, "verified", node->weak ? "by SHA-1 only" : NULL);

    if (node->contents)
        adopt_findings(survey, node);
    if (node->contents && survey_inspects(survey))
        add_inspection(survey, node);
    /* npm obeys a package's own shrinkwrap even against a lockfile. The other managers do not. */
    if ((!survey->format || survey_is_npm(survey)) &&
        json_is_true(doc_at(node->contents, "package.shrinkwrap")))
        report_not_checked(survey->report, "%s has an npm-shrinkwrap.json, which was not followed.",
                           node->id);
}

struct places {
    struct map nodes;   /* by location */
    struct map bundled; /* what each tarball bundles, by bundle_key */
};

static struct bytes bundle_key(struct survey *survey, const struct node *holder, struct bytes path)
{
    return bytes_str(
        arena_printf(&survey->arena, "%td/%.*s", holder - survey->nodes.items, BYTES_ARG(path)));
}

static void index_places(struct survey *survey, struct node *node, struct places *places)
{
    size_t i;
    json_t *item;
    json_array_foreach (doc_at(node->package, "locations"), i, item)
        *map_slot(&survey->arena, &places->nodes, doc_bytes(doc_at(item, "path"))) = node;
    json_array_foreach (doc_at(node->contents, "package.bundled"), i, item)
        *map_slot(&survey->arena, &places->bundled,
                  bundle_key(survey, node, doc_bytes(doc_at(item, "path")))) = item;
}

/* It is as good as the nearest tarball around it, if that holds it. */
static void judge_bundled(struct survey *survey, struct node *node, const struct places *places)
{
    const json_t *location = json_array_get(doc_at(node->package, "locations"), 0);
    struct bytes path = doc_bytes(doc_at(location, "path"));
    const struct node *holder = NULL;
    size_t size = path.size;
    while (size && (!holder || !holder->contents))
        if (path.data[--size] == '/')
            holder = map_get(&places->nodes, bytes_first(path, size));
    const json_t *found =
        holder ? map_get(&places->bundled, bundle_key(survey, holder, bytes_from(path, size + 1)))
               : NULL;
    const char *other = found ? other_identity(survey, node, found) : NULL;
    if (!found)
        conclude(survey, node, TREE_UNAVAILABLE,
                 "it is marked as bundled, but no tarball that was read holds it");
    else if (other)
        conclude(survey, node, TREE_WRONG_PACKAGE, other);
    else
        set_status(node, has(holder, "status", "verified") ? "verified" : "unavailable",
                   arena_printf(&survey->arena, "bundled in %s", holder->id));
}

static void judge(struct survey *survey, struct node *node)
{
    const char *url = doc_text(node->package, "url");
    url = url ? url_redact(&survey->arena, bytes_str(url)) : "";
    if (has(node, "source", "git")) {
        conclude(survey, node, TREE_GIT_SOURCE,
                 arena_printf(&survey->arena, "comes from git, which is not fetched: %s", url));
    } else if (has(node, "source", "link")) {
        set_status(node, "local", "a folder, which has no published bytes");
        if (url[0] == '/' || url[0] == '~' || bytes_contains(bytes_str(url), BYTES("..")))
            survey_finding(survey, node, TREE_OUTSIDE_LINK, NULL,
                           arena_printf(&survey->arena, "is the folder %s", url));
    } else if (has(node, "source", "unknown")) {
        conclude(survey, node, TREE_UNAVAILABLE, "the lockfile does not resolve it to a tarball");
    } else {
        judge_tarball(survey, node);
    }
}

static void judge_all(struct survey *survey)
{
    struct places places = {0};
    struct node *end = survey->nodes.items + survey->nodes.count;
    for (struct node *node = survey->nodes.items; node < end; node++) {
        if (!doc_at(node->package, "status") && !has(node, "source", "bundled"))
            judge(survey, node);
        index_places(survey, node, &places);
    }
    for (struct node *node = survey->nodes.items; node < end; node++)
        if (has(node, "source", "bundled"))
            judge_bundled(survey, node, &places);
}

static void add_node(struct survey *survey, json_t *package)
{
    const char *version = doc_text(package, "version");
    struct node *node = LIST_PUSH(&survey->arena, &survey->nodes);
    node->package = package;
    node->id =
        arena_printf(&survey->arena, "%.*s%s%s", BYTES_ARG(doc_bytes(doc_at(package, "name"))),
                     version ? "@" : "", version ? version : "");
    if (has(node, "status", "unavailable"))
        survey_finding(survey, node, TREE_UNAVAILABLE, NULL, doc_text(package, "detail"));
    /* Only an inspection has a use for tarballs that cannot be verified. */
    if (survey_is_berry(survey) && !survey_inspects(survey) && !has(node, "source", "link") &&
        !has(node, "source", "git"))
        set_status(node, "unavailable", BERRY_REASON);
}

static size_t count_status(const struct survey *survey, const char *status)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->nodes.count; i++)
        count += has(&survey->nodes.items[i], "status", status);
    return count;
}

static void add_check(struct survey *survey)
{
    size_t verified = count_status(survey, "verified");
    size_t mismatched = count_status(survey, "mismatch");
    size_t local = count_status(survey, "local");
    size_t skipped = count_status(survey, "skipped");
    size_t total = survey->nodes.count - local - skipped;
    size_t unavailable = total - verified - mismatched;

    struct buffer detail = {0};
    buffer_printf(&detail, "%zu of %zu packages verified", verified, total);
    if (mismatched)
        buffer_printf(&detail, ", %zu wrong", mismatched);
    if (unavailable)
        buffer_printf(&detail, ", %zu not verifiable%s", unavailable,
                      survey_is_berry(survey) ? ": " BERRY_REASON : "");
    enum check status = mismatched    ? CHECK_MISMATCH
                        : unavailable ? CHECK_UNAVAILABLE
                                      : CHECK_VERIFIED;
    report_check(survey->report, survey->format ? "lockfile" : "dependencies", status,
                 !survey_inspects(survey), "%s", buffer_string(&detail));
    buffer_free(&detail);

    if (local)
        report_not_checked(survey->report, "Workspaces and linked folders (%zu) were not read.",
                           local);
    if (skipped)
        report_not_checked(survey->report,
                           "Optional dependencies for other platforms (%zu) were not read.",
                           skipped);
    report_not_checked(survey->report,
                       "The dependencies' registry signatures and provenance were not checked.");
}

void survey_run(struct survey *survey, json_t *packages)
{
    for (size_t i = 0; i < json_array_size(packages); i++)
        add_node(survey, json_array_get(packages, i));
    survey_gather(survey);
    judge_all(survey);
    survey_flag_entries(survey);
    add_check(survey);
    for (size_t i = 0; i < survey->nodes.count; i++) {
        json_t *package = survey->nodes.items[i].package;
        const char *url = doc_text(package, "url");
        doc_set_text(package, "url", url ? url_redact(&survey->arena, bytes_str(url)) : NULL);
    }
    doc_set_text(doc_object(survey->report, "tree"), "lockfile", survey->format);
    json_object_set(survey->report, "packages", packages);
}
