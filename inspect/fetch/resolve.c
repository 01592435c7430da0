#include "inspect/fetch/resolve.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/fetch/progress.h"
#include "inspect/fetch/registry.h"

/* This host, in npm's words. */
#if defined(__x86_64__)
#define HOST_CPU "x64"
#elif defined(__aarch64__)
#define HOST_CPU "arm64"
#else
#define HOST_CPU NULL
#endif
#ifdef __GLIBC__
#define HOST_LIBC "glibc"
#else
#define HOST_LIBC "musl"
#endif

static const struct {
    const char *field, *value;
} host[] = {{"os", "linux"}, {"cpu", HOST_CPU}, {"libc", HOST_LIBC}};

/* Where one name is in several, the earlier field decides. */
enum field { FIELD_OPTIONAL, FIELD_PLAIN, FIELD_PEER, FIELDS };
static const char *const field_names[FIELDS] = {"optionalDependencies", "dependencies",
                                                "peerDependencies"};

struct node {
    struct dependency dependency;
    const char *id;
    struct semver version;
    LIST_OF(struct node *) required; /* through edges that are not optional */
    bool listed, expanded;
};

struct edge {
    struct node *from, *to;
    struct spec spec;
    const char *written;
    bool optional, alias;
};

/* All that is known about one package name. */
struct family {
    struct resolver *resolver;
    struct node *hoisted; /* the first version chosen, which npm puts where all can see it */
    struct map picks;     /* nodes, by what was wanted */
    LIST_OF(struct edge *) waiting;
};

struct edges {
    LIST_OF(struct edge *) all;
};

struct resolver {
    struct fetcher *fetcher;
    struct arena *arena; /* the caller's */
    struct arena scratch;
    struct map families, nodes;
    LIST_OF(struct node *) listed;
    struct edges next;
    size_t lookups;
};

/* A new node has no package name yet. */
static struct node *node_named(struct resolver *resolver, const char *id)
{
    void **slot = map_slot(&resolver->scratch, &resolver->nodes, bytes_str(id));
    if (!*slot) {
        struct node *node = *slot = ARENA_NEW(&resolver->scratch, struct node);
        node->id = id;
        node->dependency.optional = true;
    }
    return *slot;
}

static struct family *family_of(struct resolver *resolver, const char *name)
{
    void **slot = map_slot(&resolver->scratch, &resolver->families, bytes_str(name));
    if (!*slot) {
        struct family *family = *slot = ARENA_NEW(&resolver->scratch, struct family);
        *family = (struct family){resolver};
    }
    return *slot;
}

static struct node *unresolved(struct resolver *resolver, const struct edge *edge,
                               enum resolution resolution, const char *problem)
{
    struct arena *arena = resolver->arena;
    struct node *node =
        node_named(resolver, arena_printf(arena, "%s %s", edge->spec.name, edge->written));
    node->dependency.resolution = resolution;
    node->dependency.package.name = arena_string(arena, bytes_str(edge->spec.name));
    node->dependency.problem = arena_string(arena, bytes_str(problem));
    return node;
}

/* A version that was chosen already and serves this edge too, or NULL. */
static struct node *reusable(const struct family *family, const struct edge *edge)
{
    const struct spec *spec = &edge->spec;
    if (family->hoisted && !edge->alias && spec->kind != SPEC_TAG &&
        (strcmp(spec->wanted, "*") == 0 ||
         semver_satisfies(&family->hoisted->version, &spec->range)))
        return family->hoisted;
    return map_get(&family->picks, bytes_str(spec->wanted));
}

static struct node *pick(struct resolver *resolver, const struct edge *edge, struct lookup *lookup)
{
    struct arena *arena = resolver->arena;
    json_t *manifest = registry_choose(lookup, &edge->spec);
    if (!manifest)
        return unresolved(resolver, edge, UNRESOLVED_FAILED, lookup->error.message);
    const char *version = lookup->release->name;
    struct node *node =
        node_named(resolver, arena_printf(arena, "%s@%s", edge->spec.name, version));
    if (node->dependency.manifest) {
        json_decref(manifest);
        return node;
    }
    const char *tarball = doc_text(manifest, "dist.tarball");
    node->dependency.manifest = doc_adopt(arena, manifest);
    node->dependency.package = (struct package_ref){
        arena_string(arena, bytes_str(edge->spec.name)), arena_string(arena, bytes_str(version)),
        tarball, packument_integrity(arena, manifest), true};
    semver_parse(bytes_str(node->dependency.package.version), &node->version);
    return node;
}

static void looked_up(void *context, struct lookup *lookup)
{
    struct family *family = context;
    struct resolver *resolver = family->resolver;
    for (size_t i = 0; i < family->waiting.count; i++) {
        struct edge *edge = family->waiting.items[i];
        edge->to = reusable(family, edge);
        if (!edge->to)
            edge->to = pick(resolver, edge, lookup);
        *map_slot(&resolver->scratch, &family->picks, bytes_str(edge->spec.wanted)) = edge->to;
        if (!family->hoisted && !edge->alias && edge->to->dependency.manifest)
            family->hoisted = edge->to;
    }
    family->waiting.count = 0;
    progress_show("Resolving dependencies: %zu packages", ++resolver->lookups);
}

static void settle_or_queue(struct resolver *resolver, struct edge *edge)
{
    enum spec_kind kind = edge->spec.kind;
    if (kind == SPEC_INVALID) {
        edge->to = unresolved(resolver, edge, UNRESOLVED_FAILED, "not a spec that npm accepts");
    } else if (!spec_is_registry(&edge->spec)) {
        edge->to = unresolved(resolver, edge, UNRESOLVED_SOURCE,
                              kind == SPEC_GIT   ? "a git dependency is not followed"
                              : kind == SPEC_URL ? "a URL dependency is not followed"
                                                 : "a file dependency is not followed");
    } else {
        struct family *family = family_of(resolver, edge->spec.name);
        edge->to = reusable(family, edge);
        if (!edge->to)
            *LIST_PUSH(&resolver->scratch, &family->waiting) = edge;
    }
}

/* Each family is settled alone and in the edges' order, so the order of answers has no effect. */
static bool settle_level(struct resolver *resolver, const struct edges *level, struct error *error)
{
    struct map asked = {0};
    bool whole = true;
    for (size_t i = 0; i < level->all.count; i++)
        settle_or_queue(resolver, level->all.items[i]);
    for (size_t i = 0; whole && i < level->all.count; i++) {
        const struct edge *edge = level->all.items[i];
        const char *name = edge->spec.name;
        if (edge->to || !map_add(&resolver->scratch, &asked, bytes_str(name)))
            continue;
        http_wait(resolver->fetcher->http, HTTP_PARALLEL - 1);
        registry_lookup(resolver->fetcher, name, false, looked_up, family_of(resolver, name));
        whole = limit_allows(LIMIT_PACKAGES, asked.count, error);
    }
    http_wait(resolver->fetcher->http, 0);
    return whole;
}

static void add_edge(struct resolver *resolver, struct node *from, const char *name,
                     const json_t *wanted, bool optional)
{
    struct edge *edge = ARENA_NEW(&resolver->scratch, struct edge);
    *edge = (struct edge){from, .optional = optional};
    edge->spec = spec_of_dependency(&resolver->scratch, bytes_str(name), doc_bytes(wanted));
    edge->written = url_redact(resolver->arena, doc_bytes(wanted));
    edge->alias = !bytes_is(bytes_str(name), edge->spec.name);
    if (!json_is_string(wanted))
        edge->spec.kind = SPEC_INVALID;
    *LIST_PUSH(&resolver->scratch, &resolver->next.all) = edge;
}

static void expand(struct resolver *resolver, struct node *node)
{
    const json_t *manifest = node->dependency.manifest;
    const json_t *bundled = doc_at(manifest, "bundleDependencies");
    const json_t *peer_notes = doc_at(manifest, "peerDependenciesMeta");
    struct map seen = {0};
    node->expanded = true;
    bundled = bundled ? bundled : doc_at(manifest, "bundledDependencies");
    for (size_t i = 0; i < json_array_size(bundled); i++)
        map_add(&resolver->scratch, &seen, doc_bytes(json_array_get(bundled, i)));

    for (enum field field = 0; field < FIELDS; field++) {
        json_t *wanted;
        const char *name;
        json_object_foreach (doc_at(manifest, field_names[field]), name, wanted) {
            bool left_out =
                field == FIELD_PEER
                    ? json_is_true(doc_at(json_object_get(peer_notes, name), "optional"))
                    : field == FIELD_PLAIN && json_is_true(bundled);
            if (map_add(&resolver->scratch, &seen, bytes_str(name)) && !left_out)
                add_edge(resolver, node, name, wanted, field == FIELD_OPTIONAL);
        }
    }
}

/* `rule` is a name or a list of names; one that starts with "!" is excluded. */
static bool admits(const json_t *rule, const char *value)
{
    bool named = false, restricted = false;
    for (size_t i = 0; i < (json_is_string(rule) ? 1 : json_array_size(rule)); i++) {
        struct bytes name = doc_bytes(json_is_string(rule) ? rule : json_array_get(rule, i));
        bool excluded = bytes_consume(&name, BYTES("!"));
        if (excluded && bytes_is(name, value))
            return false;
        restricted |= !excluded;
        named |= !excluded && (bytes_is(name, value) || bytes_is(name, "any"));
    }
    return named || !restricted;
}

static bool fits_host(const json_t *manifest)
{
    for (size_t i = 0; i < COUNT_OF(host); i++)
        if (host[i].value && !admits(doc_at(manifest, host[i].field), host[i].value))
            return false;
    return true;
}

static bool follow(struct resolver *resolver, const struct edge *edge, struct error *error)
{
    struct node *node = edge->to;
    if (!node->listed) {
        if (!limit_allows(LIMIT_PACKAGES, resolver->listed.count + 1, error))
            return false;
        node->listed = true;
        node->dependency.spec = edge->written;
        node->dependency.parent = edge->from->id;
        *LIST_PUSH(&resolver->scratch, &resolver->listed) = node;
    }
    if (!edge->optional)
        *LIST_PUSH(&resolver->scratch, &edge->from->required) = node;
    if (!node->dependency.manifest || node->expanded)
        return true;
    bool installed = !edge->optional || fits_host(node->dependency.manifest);
    node->dependency.resolution = installed ? RESOLVED : RESOLVED_OTHER_PLATFORM;
    if (installed)
        expand(resolver, node);
    return true;
}

static void mark_required(struct resolver *resolver, struct node *root)
{
    LIST_OF(struct node *) reached = {0};
    *LIST_PUSH(&resolver->scratch, &reached) = root;
    for (size_t at = 0; at < reached.count; at++) {
        const struct node *node = reached.items[at];
        for (size_t i = 0; i < node->required.count; i++) {
            struct node *child = node->required.items[i];
            if (child->dependency.optional)
                *LIST_PUSH(&resolver->scratch, &reached) = child;
            child->dependency.optional = false;
        }
    }
}

/* A plug-in's peer is often the root itself. */
static void offer_root(struct resolver *resolver, struct node *root)
{
    const char *name = doc_text(root->dependency.manifest, "name");
    if (name &&
        semver_parse(doc_bytes(doc_at(root->dependency.manifest, "version")), &root->version))
        family_of(resolver, name)->hoisted = root;
}

bool resolve_tree(struct fetcher *fetcher, struct arena *arena, const json_t *manifest,
                  struct dependency_tree *tree, struct error *error)
{
    struct resolver resolver = {fetcher, arena};
    struct node root = {.dependency.manifest = manifest, .listed = true};
    bool whole = true;
    offer_root(&resolver, &root);
    expand(&resolver, &root);
    while (whole && resolver.next.all.count) {
        struct edges level = resolver.next;
        resolver.next = (struct edges){0};
        whole = settle_level(&resolver, &level, error);
        for (size_t i = 0; i < level.all.count; i++)
            if (level.all.items[i]->to && !follow(&resolver, level.all.items[i], error))
                whole = false;
    }
    progress_clear();

    mark_required(&resolver, &root);
    *tree = (struct dependency_tree){0};
    for (size_t i = 0; i < resolver.listed.count; i++)
        *LIST_PUSH(arena, &tree->all) = resolver.listed.items[i]->dependency;
    arena_free(&resolver.scratch);
    return whole;
}
