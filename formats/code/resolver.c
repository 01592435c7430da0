#include "formats/code/resolver.h"

#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/code/module_path.h"
#include "formats/code/syntax.h"
#include "formats/npm/semver.h"

/* Trying a pattern is so much cheaper than listing a name that this many count as one. */
enum { STEPS_IN_A_NAME = 16, BYTES_IN_A_STEP = 8 };

/* The compiler whose choices are followed, for `typesVersions` and `types@` conditions. */
static const struct semver compiler_version = {{5, 9, 3}};

/* What is looked for in place of a script, in this order. The last is its declaration file. */
static const struct {
    const char *script;
    const char *instead[3];
} extensions[] = {
    {".js", {".ts", ".tsx", ".d.ts"}},
    {".mjs", {".mts", NULL, ".d.mts"}},
    {".cjs", {".cts", NULL, ".d.cts"}},
    {".jsx", {".tsx", ".ts", ".d.ts"}},
};

void resolver_free(struct resolver *resolver)
{
    buffer_free(&resolver->name);
}

bool resolver_step(struct resolver *resolver, size_t size)
{
    resolver->steps += 1 + size / BYTES_IN_A_STEP;
    return resolver->steps / STEPS_IN_A_NAME <= limit_of(LIMIT_EXPORTS);
}

bool resolver_is_whole(const struct resolver *resolver, struct error *error)
{
    return limit_allows(LIMIT_EXPORTS, resolver->steps / STEPS_IN_A_NAME, error);
}

/* Files */

static const char *find_with(struct resolver *resolver, struct bytes stem, const char *suffix)
{
    resolver->name.size = 0;
    buffer_add(&resolver->name, stem);
    buffer_add_text(&resolver->name, stem.size || suffix[0] != '/' ? suffix : suffix + 1);
    return resolver->find(resolver->context, buffer_bytes(&resolver->name));
}

static const char *find_instead(struct resolver *resolver, struct bytes stem, size_t row)
{
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(extensions[row].instead) && !found; i++)
        if (extensions[row].instead[i])
            found = find_with(resolver, stem, extensions[row].instead[i]);
    return found;
}

static bool cut_suffix(struct bytes path, const char *suffix, struct bytes *stem)
{
    *stem = bytes_first(path, path.size - strlen(suffix));
    return bytes_ends(path, bytes_str(suffix));
}

struct bytes resolver_script_name(struct resolver *resolver, struct bytes path)
{
    struct bytes stem;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (cut_suffix(path, extensions[i].instead[2], &stem))
            return bytes_str(
                arena_printf(resolver->arena, "%.*s%s", BYTES_ARG(stem), extensions[i].script));
    return BYTES("");
}

/* For a path with an extension: the TypeScript file that it is, or that stands for it. */
static const char *find_exact(struct resolver *resolver, struct bytes path)
{
    const char *found = module_path_is_typescript(path) ? find_with(resolver, path, "") : NULL;
    struct bytes stem;
    for (size_t i = 0; i < COUNT_OF(extensions) && !found; i++)
        if (cut_suffix(path, extensions[i].script, &stem) ||
            cut_suffix(path, extensions[i].instead[0], &stem))
            found = find_instead(resolver, stem, i);
    return found;
}

static const char *find_file(struct resolver *resolver, struct bytes path)
{
    const char *found = find_exact(resolver, path);
    return found || !path.size ? found : find_instead(resolver, path, 0);
}

static const char *find_file_or_index(struct resolver *resolver, struct bytes folder,
                                      struct bytes relative)
{
    struct bytes path;
    if (!module_path_join(resolver->arena, folder, relative, &path))
        return NULL;
    const char *found = find_file(resolver, path);
    if (!found && module_path_join(resolver->arena, path, BYTES("index"), &path))
        found = find_instead(resolver, path, 0);
    return found;
}

static struct bytes main_field(const json_t *manifest)
{
    static const char *const keys[] = {"typings", "types", "main"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_string_length(json_object_get(manifest, keys[i])))
            return doc_bytes(json_object_get(manifest, keys[i]));
    return BYTES("index");
}

static const json_t *manifest_of(struct resolver *resolver, struct bytes folder)
{
    const char *path = folder.size ? find_with(resolver, folder, "/package.json") : NULL;
    if (!path)
        return folder.size ? NULL : resolver->manifest;
    void **slot = map_slot(resolver->arena, &resolver->manifests, bytes_str(path));
    if (!*slot) {
        struct error ignored; /* the compiler too goes on to the folder's index */
        json_t *manifest = doc_parse(resolver->read(resolver->context, path), 0, &ignored);
        *slot = manifest ? doc_adopt(resolver->arena, manifest) : json_null();
    }
    return *slot;
}

static const char *find_folder(struct resolver *resolver, struct bytes folder)
{
    const char *found =
        find_file_or_index(resolver, folder, main_field(manifest_of(resolver, folder)));
    return found ? found : find_file_or_index(resolver, folder, BYTES("index"));
}

static const char *find_module(struct resolver *resolver, struct bytes folder,
                               struct bytes relative)
{
    struct bytes path;
    if (!module_path_join(resolver->arena, folder, relative, &path))
        return NULL;
    struct bytes last = bytes_after_last(relative, '/');
    bool is_folder = !last.size || module_path_is_relative(last);
    const char *found = is_folder ? NULL : find_file(resolver, path);
    return found ? found : find_folder(resolver, path);
}

/* Patterns */

bool resolver_match(struct bytes pattern, struct bytes text, struct bytes *star)
{
    struct bytes prefix = bytes_until(pattern, '*');
    struct bytes suffix = bytes_from(pattern, prefix.size + 1);
    if (prefix.size == pattern.size || !bytes_consume(&text, prefix) || !bytes_ends(text, suffix))
        return false;
    *star = bytes_first(text, text.size - suffix.size);
    return true;
}

struct bytes resolver_fill(struct resolver *resolver, struct bytes pattern, struct bytes star)
{
    if (!star.data || !pattern.size)
        return pattern;
    resolver->name.size = 0;
    while (pattern.size && resolver->name.size <= limit_of(LIMIT_NAME)) {
        struct bytes plain = bytes_until(bytes_first(pattern, limit_of(LIMIT_NAME) + 1), '*');
        buffer_add(&resolver->name, plain);
        if (plain.size < pattern.size)
            buffer_add(&resolver->name, star);
        pattern = bytes_from(pattern, plain.size + 1);
    }
    return arena_copy(resolver->arena, buffer_bytes(&resolver->name));
}

/* The value of the key that equals `text`, or else of the most specific pattern that fits. */
static json_t *best_match(struct resolver *resolver, json_t *table, struct bytes text,
                          struct bytes *star)
{
    *star = (struct bytes){0};
    json_t *best = json_object_getn(table, text.size ? (const char *)text.data : "", text.size);
    if (best)
        return best;
    struct bytes best_key = {0};
    const char *key;
    size_t size;
    json_t *value;
    json_object_keylen_foreach (table, key, size, value) {
        struct bytes pattern = bytes_of(key, size);
        struct bytes part;
        if (!resolver_step(resolver, size))
            return NULL;
        if (size > text.size + 1 || !resolver_match(pattern, text, &part))
            continue;
        size_t prefix = bytes_until(pattern, '*').size;
        size_t best_prefix = bytes_until(best_key, '*').size;
        if (!best || prefix > best_prefix || (prefix == best_prefix && size > best_key.size)) {
            best = value;
            best_key = pattern;
            *star = part;
        }
    }
    return best;
}

static bool suits_compiler(struct resolver *resolver, struct bytes text)
{
    struct semver_range range;
    return resolver_step(resolver, text.size * BYTES_IN_A_STEP) &&
           semver_range_parse(resolver->arena, text, &range) &&
           semver_satisfies(&compiler_version, &range);
}

/* `exports` and `imports` */

struct target_search {
    const char *mode;
    struct bytes star;
    const char *found;
};

static bool condition_holds(struct resolver *resolver, struct bytes key, const char *mode)
{
    if (bytes_consume(&key, BYTES("types@")))
        return suits_compiler(resolver, key);
    return syntax_is_one_of(key, "types node default") || bytes_is(key, mode);
}

/* True when the search is over: a file was found, or `null` forbids the subpath. */
static bool search_target(struct resolver *resolver, json_t *target, struct target_search *search)
{
    struct bytes path = resolver_fill(resolver, doc_bytes(target), search->star);
    if (json_is_null(target) || !resolver_step(resolver, json_string_length(target) + path.size))
        return true;
    if (bytes_starts(path, BYTES("./")) &&
        module_path_join(resolver->arena, BYTES(""), path, &path))
        search->found = find_exact(resolver, path);
    for (size_t i = 0; i < json_array_size(target); i++)
        if (search_target(resolver, json_array_get(target, i), search))
            return true;
    const char *key;
    json_t *value;
    json_object_foreach (target, key, value)
        if (resolver_step(resolver, strlen(key)) &&
            condition_holds(resolver, bytes_str(key), search->mode) &&
            search_target(resolver, value, search))
            return true;
    return search->found;
}

static const char *find_mapped(struct resolver *resolver, json_t *table, struct bytes key,
                               const char *mode)
{
    struct target_search search = {mode};
    const char *first = json_object_iter_key(json_object_iter(table));
    bool is_table = first && (first[0] == '.' || first[0] == '#');
    json_t *target = is_table             ? best_match(resolver, table, key, &search.star)
                     : bytes_is(key, ".") ? table
                                          : NULL;
    search_target(resolver, target, &search);
    return search.found;
}

/* Without `exports` */

json_t *resolver_versioned_paths(struct resolver *resolver)
{
    const char *range;
    json_t *paths;
    json_object_foreach (json_object_get(resolver->manifest, "typesVersions"), range, paths)
        if (suits_compiler(resolver, bytes_str(range)))
            return paths;
    return NULL;
}

static const char *find_versioned(struct resolver *resolver, struct bytes name)
{
    struct bytes star;
    if (!module_path_join(resolver->arena, BYTES(""), name, &name))
        return NULL;
    json_t *targets = best_match(resolver, resolver_versioned_paths(resolver), name, &star);
    const char *found = NULL;
    for (size_t i = 0; i < json_array_size(targets) && !found; i++) {
        struct bytes target = resolver_fill(resolver, doc_bytes(json_array_get(targets, i)), star);
        if (!resolver_step(resolver, target.size))
            break;
        found = find_module(resolver, BYTES(""), target);
    }
    return found;
}

const char *resolver_subpath(struct resolver *resolver, struct bytes subpath, const char *mode)
{
    json_t *exports = json_object_get(resolver->manifest, "exports");
    if (exports && !json_is_null(exports))
        return find_mapped(resolver, exports, subpath, mode);
    const char *found =
        find_versioned(resolver, bytes_is(subpath, ".") ? main_field(resolver->manifest) : subpath);
    return found ? found : find_module(resolver, BYTES(""), subpath);
}

const char *resolver_import(struct resolver *resolver, const char *importer, struct bytes specifier)
{
    if (module_path_is_relative(specifier))
        return find_module(resolver, bytes_before_last(bytes_str(importer), '/'), specifier);
    const char *mode = bytes_ends(bytes_str(importer), BYTES(".cts")) ? "require" : "import";
    if (bytes_starts(specifier, BYTES("#")))
        return find_mapped(resolver, json_object_get(resolver->manifest, "imports"), specifier,
                           mode);

    /* A package may import itself by name, and @types/x by the name x. */
    struct bytes name = doc_bytes(json_object_get(resolver->manifest, "name"));
    bytes_consume(&name, BYTES("@types/"));
    if (!name.size || !bytes_consume(&specifier, name) ||
        (specifier.size && *specifier.data != '/'))
        return NULL;
    const char *subpath = arena_printf(resolver->arena, ".%.*s", BYTES_ARG(specifier));
    return resolver_subpath(resolver, bytes_str(subpath), mode);
}

const char *resolver_reference(struct resolver *resolver, const char *importer, struct bytes path)
{
    return find_file_or_index(resolver, bytes_before_last(bytes_str(importer), '/'), path);
}
