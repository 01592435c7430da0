/* Lists the subpaths that a package offers. resolver.c says where each of them leads. */
#include "formats/code/module_path.h"
#include "formats/code/resolver.h"
#include "formats/code/syntax.h"

struct listing {
    struct resolver *resolver;
    entry_points entries;
    struct map seen;
    LIST_OF(struct bytes) scripts; /* for each of the resolver's paths, its script's name */
};

static void add(struct listing *listing, struct bytes subpath, bool has_script)
{
    struct resolver *resolver = listing->resolver;
    if (!resolver_step(resolver, subpath.size) ||
        !map_add(resolver->arena, &listing->seen, subpath))
        return;
    const char *imported = resolver_subpath(resolver, subpath, "import");
    const char *required = resolver_subpath(resolver, subpath, "require");
    if (imported || required || has_script)
        *LIST_PUSH(resolver->arena, &listing->entries) =
            (struct entry_point){subpath, imported ? imported : required,
                                 imported && required != imported ? required : NULL};
}

static void add_named(struct listing *listing, struct bytes name)
{
    add(listing, bytes_str(arena_printf(listing->resolver->arena, "./%.*s", BYTES_ARG(name))),
        false);
}

/* Adds the subpath that `key` gives to each file that fits `target`. */
static void expand(struct listing *listing, struct bytes key, struct bytes target, bool bare)
{
    struct resolver *resolver = listing->resolver;
    bytes_consume(&target, BYTES("./"));
    bool open_ended = bytes_ends(target, BYTES("*"));
    for (size_t i = 0;
         i < listing->scripts.count && resolver_step(resolver, key.size + target.size); i++) {
        struct bytes script = listing->scripts.items[i];
        struct bytes star;
        if (bare && open_ended && bytes_ends(script, BYTES(".js")))
            script.size -= strlen(".js");
        if ((script.size && resolver_match(target, script, &star)) ||
            (!open_ended && resolver_match(target, bytes_str(resolver->paths.items[i]), &star))) {
            struct bytes subpath = resolver_fill(resolver, key, star);
            if (bare)
                add_named(listing, subpath);
            else
                add(listing, subpath, false);
        }
    }
}

/* Goes through every string under `target`, whatever its conditions. */
static bool walk_targets(struct listing *listing, struct bytes key, json_t *target, bool bare)
{
    struct bytes text = doc_bytes(target);
    if (bytes_contains(key, BYTES("*")) && bytes_contains(text, BYTES("*")))
        expand(listing, key, text, bare);
    bool has_script = syntax_is_one_of(bytes_after_last(text, '.'), "js cjs mjs");
    for (size_t i = 0; i < json_array_size(target); i++)
        has_script |= walk_targets(listing, key, json_array_get(target, i), bare);
    const char *condition;
    json_t *value;
    json_object_foreach (target, condition, value)
        has_script |= walk_targets(listing, key, value, bare);
    return has_script;
}

static void add_exports(struct listing *listing, json_t *exports)
{
    const char *key = json_object_iter_key(json_object_iter(exports));
    if (!key || key[0] != '.') {
        add(listing, BYTES("."), walk_targets(listing, BYTES("."), exports, false));
        return;
    }
    json_t *target;
    json_object_foreach (exports, key, target) {
        bool has_script = walk_targets(listing, bytes_str(key), target, false);
        if (!strchr(key, '*') && key[0] == '.')
            add(listing, bytes_str(key), has_script);
    }
}

/* Where the code is in a folder, what lies at the top is there to be imported. */
static void add_top_level(struct listing *listing)
{
    struct resolver *resolver = listing->resolver;
    for (size_t i = 0; i < listing->scripts.count; i++) {
        struct bytes script = listing->scripts.items[i];
        if (bytes_ends(script, BYTES(".js")) && !bytes_contains(script, BYTES("/")) &&
            !bytes_is(script, "index.js") && resolver->find(resolver->context, script))
            add_named(listing, bytes_first(script, script.size - strlen(".js")));
    }
}

static void add_without_exports(struct listing *listing)
{
    struct resolver *resolver = listing->resolver;
    struct bytes main = doc_bytes(json_object_get(resolver->manifest, "main"));
    add(listing, BYTES("."), main.size || resolver->find(resolver->context, BYTES("index.js")));

    const char *key;
    json_t *targets;
    json_object_foreach (resolver_versioned_paths(resolver), key, targets) {
        /* A lone "*" redirects the whole package and names no subpath. */
        if (strcmp(key, "*") != 0)
            walk_targets(listing, bytes_str(key), targets, true);
        if (!strchr(key, '*') && key[0] != '.' && !module_path_is_typescript(bytes_str(key)))
            add_named(listing, bytes_str(key));
    }
    bytes_consume(&main, BYTES("./"));
    if (bytes_before_last(main, '/').size)
        add_top_level(listing);
}

static int compare_subpaths(const void *a, const void *b)
{
    return bytes_compare(((const struct entry_point *)a)->subpath,
                         ((const struct entry_point *)b)->subpath);
}

entry_points resolver_entries(struct resolver *resolver)
{
    struct listing listing = {resolver};
    for (size_t i = 0; i < resolver->paths.count; i++)
        *LIST_PUSH(resolver->arena, &listing.scripts) =
            resolver_script_name(resolver, bytes_str(resolver->paths.items[i]));
    json_t *exports = json_object_get(resolver->manifest, "exports");
    if (exports && !json_is_null(exports))
        add_exports(&listing, exports);
    else
        add_without_exports(&listing);
    LIST_SORT(&listing.entries, compare_subpaths);
    return listing.entries;
}
