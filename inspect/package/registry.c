/*
 * Where the registry's manifest and the tarball's disagree. Nothing makes a publisher send the same
 * one twice, and npm acts on the registry's. Both are normalised first, as publishing does.
 */
#include "formats/package/package.h"
#include "inspect/model/roster.h"
#include "inspect/package/ecosystems.h"

struct comparison {
    json_t *differences;
    struct roster rosters[PACKAGE_RULE_COUNT];
};

static const char *shown(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "nothing";
}

/* `key` may be NULL, and so may either value. */
static void differ(struct comparison *comparison, enum package_rule rule, const char *field,
                   const char *key, json_t *registry, json_t *tarball)
{
    json_t *name = key ? doc_printf("%s.%s", field, key) : json_string(field);
    roster_add(&comparison->rosters[rule], "%s is %s in the registry and %s in the tarball",
               json_string_value(name), shown(registry), shown(tarball));
    json_array_append_new(
        comparison->differences,
        json_pack("{so sO? sO?}", "field", name, "registry", registry, "tarball", tarball));
}

static void compare_maps(struct comparison *comparison, enum package_rule rule, const char *field,
                         json_t *registry, json_t *tarball)
{
    const char *key;
    json_t *value;
    json_object_foreach (registry, key, value)
        if (!json_equal(value, json_object_get(tarball, key)))
            differ(comparison, rule, field, key, value, json_object_get(tarball, key));
    json_object_foreach (tarball, key, value)
        if (!json_object_get(registry, key))
            differ(comparison, rule, field, key, NULL, value);
}

/* Publishing respells "owner/repo" and its like; the repository and reference must stay. */
static json_t *comparable_spec(const json_t *dependency)
{
    struct bytes spec = doc_bytes(json_object_get(dependency, "spec"));
    if (!doc_text_is(dependency, "source", "git"))
        return doc_string(spec.size ? spec : BYTES("*"));
    bytes_consume(&spec, BYTES("github:"));
    bytes_consume(&spec, BYTES("git+"));
    bytes_consume(&spec, BYTES("ssh://"));
    struct bytes place = bytes_until(spec, '#');
    struct bytes reference = bytes_from(spec, place.size);
    if (bytes_ends(place, BYTES(".git")))
        place.size -= strlen(".git");
    bool scp = bytes_consume(&place, BYTES("git@github.com:"));
    return doc_printf("%s%.*s%.*s", scp ? "git@github.com/" : "", BYTES_ARG(place),
                      BYTES_ARG(reference));
}

/* From name to spec, for all that an install may fetch. */
static json_t *installed_specs(struct arena *arena, const json_t *package)
{
    json_t *specs = doc_adopt(arena, json_object());
    const json_t *dependencies = json_object_get(package, "dependencies");
    for (size_t i = 0; i < json_array_size(dependencies); i++) {
        const json_t *item = json_array_get(dependencies, i);
        const char *name = json_string_value(json_object_get(item, "name"));
        if (!doc_text_is(item, "kind", "dev") && !json_object_get(specs, name))
            json_object_set_new(specs, name, comparable_spec(item));
    }
    return specs;
}

static bool is_gyp_build(const json_t *scripts)
{
    return doc_text_is(scripts, "install", PACKAGE_GYP_COMMAND);
}

static void compare_scripts(struct comparison *comparison, const json_t *manifest, json_t *listed,
                            const json_t *package)
{
    json_t *shipped = json_copy(json_object_get(package, "install_scripts"));
    /*
     * Publishing adds the implicit build for any *.gyp in the author's folder, shipped or not, and
     * other clients never add it.
     */
    if (is_gyp_build(listed) && !json_object_get(shipped, "install"))
        json_object_del(listed, "install");
    if (doc_text_is(package, "implicit_build", "always") && !json_object_get(listed, "install"))
        json_object_del(shipped, "install");

    /* Some registries leave `scripts` out of every manifest, and give at most a flag. */
    if (json_object_get(manifest, "scripts"))
        compare_maps(comparison, PACKAGE_REGISTRY_SCRIPTS, "scripts", listed, shipped);
    else if (!json_is_true(json_object_get(manifest, "hasInstallScript")))
        compare_maps(comparison, PACKAGE_REGISTRY_MANIFEST, "scripts", listed, shipped);
    json_decref(shipped);
}

static void compare_identity(struct comparison *comparison, const json_t *registry,
                             const json_t *package)
{
    json_t *name = json_object_get(registry, "name");
    json_t *version = json_object_get(registry, "version");
    if (!json_equal(name, doc_at(package, "name")))
        differ(comparison, PACKAGE_REGISTRY_IDENTITY, "name", NULL, name, doc_at(package, "name"));
    if (!package_same_version(doc_bytes(version), doc_bytes(doc_at(package, "version"))))
        differ(comparison, PACKAGE_REGISTRY_IDENTITY, "version", NULL, version,
               doc_at(package, "version"));
}

void package_compare_registry(struct scan *scan, json_t *package)
{
    const json_t *manifest = json_object_get(scan->source->registry, "manifest");
    if (!json_is_object(manifest))
        return;
    json_t *listed = doc_adopt(&scan->arena, package_from_npm(manifest));
    struct comparison comparison = {.differences = doc_array(package, "registry_differences")};
    compare_identity(&comparison, scan->source->registry, package);
    compare_scripts(&comparison, manifest, doc_at(listed, "install_scripts"), package);
    compare_maps(&comparison, PACKAGE_REGISTRY_MANIFEST, "dependencies",
                 installed_specs(&scan->arena, listed), installed_specs(&scan->arena, package));
    /* Only npm expands directories.bin when it publishes. */
    if (json_object_get(manifest, "bin") || json_object_get(scan->manifest, "bin"))
        compare_maps(&comparison, PACKAGE_REGISTRY_MANIFEST, "bin", doc_at(listed, "bins"),
                     doc_at(package, "bins"));
    for (enum package_rule rule = 0; rule < PACKAGE_RULE_COUNT; rule++)
        roster_report(&comparison.rosters[rule], scan->report, &package_rules[rule], "package.json",
                      "the manifests disagree");
}
