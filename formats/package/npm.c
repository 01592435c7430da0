/* package.json, with the old shapes that npm still accepts. */
#include "formats/base/buffer.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/package/package.h"

static struct bytes field(const json_t *object, const char *key)
{
    return doc_bytes(json_object_get(object, key));
}

json_t *package_parse_npm(struct bytes text, struct error *error)
{
    if (!limit_allows(LIMIT_DOCUMENT, text.size, error))
        return NULL;
    json_t *manifest = doc_parse(text, JSON_DECODE_INT_AS_REAL, error);
    if (!manifest || json_is_object(manifest))
        return manifest;
    json_decref(manifest);
    error_set(error, "it is not a JSON object");
    return NULL;
}

/* A string, or an object that holds it under `key`. */
static struct bytes plain_or_wrapped(const json_t *value, const char *key)
{
    return json_is_object(value) ? field(value, key) : doc_bytes(value);
}

static void read_license(json_t *package, const json_t *manifest)
{
    const json_t *value = json_object_get(manifest, "license");
    if (!value)
        value = json_object_get(manifest, "licenses");
    struct buffer names = {0};
    buffer_add(&names, plain_or_wrapped(value, "type"));
    for (size_t i = 0; i < json_array_size(value); i++) {
        struct bytes name = plain_or_wrapped(json_array_get(value, i), "type");
        if (names.size && name.size)
            buffer_add_text(&names, " OR ");
        buffer_add(&names, name);
    }
    package_set(package, "license", buffer_bytes(&names));
    buffer_free(&names);
}

static void copy_strings(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (field(from, *keys).size)
            json_object_set(to, *keys, json_object_get(from, *keys));
}

static void read_scripts(json_t *package, const json_t *manifest)
{
    static const char *const always[] = {"preinstall", "install", "postinstall", NULL};
    static const char *const from_source[] = {"prepublish", "preprepare", "prepare", "postprepare",
                                              NULL};
    const json_t *scripts = json_object_get(manifest, "scripts");
    copy_strings(doc_object(package, "install_scripts"), scripts, always);
    copy_strings(doc_object(package, "source_scripts"), scripts, from_source);
}

/* Takes the name off an old list's "name >=1" or "name@1", which leaves the range. */
static struct bytes take_name(struct bytes *text)
{
    *text = bytes_trim(*text);
    size_t size = text->size > 0;
    while (size < text->size && !strchr(" @<>=", text->data[size]))
        size++;
    struct bytes name = bytes_first(*text, size);
    *text = bytes_from(*text, size);
    bytes_consume(text, BYTES("@"));
    *text = bytes_trim(*text);
    return name;
}

/* A new object from names to ranges, out of such an object or an old list. */
static json_t *ranges_of(json_t *value)
{
    json_t *ranges = json_object();
    const char *key;
    size_t index;
    json_t *item;
    json_object_foreach (value, key, item)
        if (json_is_string(item))
            json_object_set_nocheck(ranges, key, item);
    json_array_foreach (value, index, item) {
        struct bytes range = doc_bytes(item);
        struct bytes name = bytes_until(take_name(&range), 0);
        if (name.size)
            json_object_setn_new(ranges, (const char *)name.data, name.size, doc_string(range));
    }
    return ranges;
}

/* A new object whose keys are the dependencies that the tarball claims to hold. */
static json_t *bundled_names(const json_t *manifest)
{
    json_t *value = json_object_get(manifest, "bundleDependencies");
    if (!value)
        value = json_object_get(manifest, "bundledDependencies");
    return ranges_of(json_is_true(value) ? json_object_get(manifest, "dependencies") : value);
}

static const char *kind_of_dependency(const json_t *manifest, const char *kind, const char *name)
{
    const json_t *meta = json_object_get(json_object_get(manifest, "peerDependenciesMeta"), name);
    bool optional = strcmp(kind, "peer") == 0 && json_is_true(json_object_get(meta, "optional"));
    return optional ? "optional-peer" : kind;
}

static void read_dependencies(json_t *package, const json_t *manifest)
{
    static const struct {
        const char *key, *kind;
        bool may_be_bundled;
    } groups[] = {
        {"dependencies", "runtime", true},
        {"optionalDependencies", "optional", true},
        {"peerDependencies", "peer", false},
        {"devDependencies", "dev", false},
    };
    json_t *bundled = bundled_names(manifest);
    json_t *optional = ranges_of(json_object_get(manifest, "optionalDependencies"));
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        json_t *ranges = ranges_of(json_object_get(manifest, groups[i].key));
        const char *name;
        json_t *spec;
        json_object_foreach (ranges, name, spec) {
            if (i == 0 && json_object_get(optional, name))
                continue;
            bool inside = groups[i].may_be_bundled && json_object_get(bundled, name);
            package_add_dependency(package, bytes_str(name), doc_bytes(spec),
                                   kind_of_dependency(manifest, groups[i].kind, name),
                                   inside ? "bundled" : package_spec_source(doc_bytes(spec)));
        }
        json_decref(ranges);
    }
    json_decref(optional);
    json_decref(bundled);
}

void package_add_bin(json_t *package, struct bytes name, struct bytes target)
{
    struct arena arena = {0};
    name = bytes_after_last(bytes_str(package_inner_path(&arena, name)), '/');
    const char *command = package_inner_path(&arena, bytes_after_last(name, ':'));
    const char *path = package_inner_path(&arena, target);
    if (*command && *path)
        doc_set_text(doc_object(package, "bins"), command, path);
    arena_free(&arena);
}

void package_read_bins(json_t *package, const json_t *manifest)
{
    json_t *bin = json_object_get(manifest, "bin");
    const char *name;
    size_t index;
    json_t *target;
    doc_object(package, "bins");
    package_add_bin(package, field(manifest, "name"), doc_bytes(bin));
    json_array_foreach (bin, index, target)
        package_add_bin(package, doc_bytes(target), doc_bytes(target));
    json_object_foreach (bin, name, target)
        package_add_bin(package, bytes_str(name), doc_bytes(target));
}

static void read_platforms(json_t *package, const json_t *manifest)
{
    static const char *const keys[] = {"os", "cpu", "libc"};
    json_t *platforms = doc_object(package, "platforms");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(manifest, keys[i]);
        if (json_is_string(value))
            json_array_append(doc_array(platforms, keys[i]), value);
        for (size_t j = 0; j < json_array_size(value); j++)
            if (json_is_string(json_array_get(value, j)))
                json_array_append(doc_array(platforms, keys[i]), json_array_get(value, j));
    }
}

static void read_entry_points(json_t *package, const json_t *manifest)
{
    static const char *const keys[] = {"main", "module", "browser", "types", "typings", NULL};
    json_t *entries = doc_object(package, "entry_points");
    copy_strings(entries, manifest, keys);

    json_t *exports = json_object_get(manifest, "exports");
    if (!exports || json_is_null(exports))
        return;
    json_t *paths = doc_array(entries, "exports");
    /* Without sub-paths as keys, the value is a target or conditions for the root. */
    bool by_path = false;
    const char *key;
    json_t *target;
    json_object_foreach (exports, key, target) {
        by_path |= key[0] == '.';
        if (key[0] == '.' && !json_is_null(target))
            json_array_append_new(paths, doc_string(bytes_str(key)));
    }
    if (!by_path)
        json_array_append_new(paths, json_string("."));
}

json_t *package_from_npm(const json_t *manifest)
{
    json_t *package = package_new("npm");
    package_set(package, "name", field(manifest, "name"));
    package_set(package, "version", field(manifest, "version"));
    package_set(package, "description", field(manifest, "description"));
    package_set(package, "repository",
                plain_or_wrapped(json_object_get(manifest, "repository"), "url"));
    read_license(package, manifest);
    read_scripts(package, manifest);
    read_dependencies(package, manifest);
    json_object_set_new(package, "engines", ranges_of(json_object_get(manifest, "engines")));
    read_platforms(package, manifest);
    package_read_bins(package, manifest);
    read_entry_points(package, manifest);
    return package;
}
