/* Other tools show these strings once the JSON is decoded, so all come through page_value. */
#include "formats/base/digest.h"
#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "formats/base/sri.h"
#include "reports/exchange.h"
#include "reports/json.h"
#include "reports/page.h"

#include <ctype.h>

enum { LONGEST_VERSION = 1024 }; /* the schema's limit */

struct bill {
    struct page page;
    json_t *components;
    json_t *uses;      /* for each bom-ref, an object whose keys are those that it depends on */
    struct map listed; /* bom-ref to component */
    struct map refs;   /* a tree's "name@version" to bom-ref */
};

static void set_text(json_t *object, const char *key, const char *text)
{
    if (*text)
        doc_set_text(object, key, text);
}

static void add_property(json_t *component, const char *name, const char *value)
{
    if (*value)
        json_array_append_new(doc_array(component, "properties"),
                              json_pack("{s:s+, s:s}", "name", "assay:", name, "value", value));
}

static void add_digest(json_t *component, const struct digest *digest)
{
    static const char *const names[DIGEST_KINDS] = {
        [DIGEST_MD5] = "MD5",        [DIGEST_SHA1] = "SHA-1",     [DIGEST_SHA256] = "SHA-256",
        [DIGEST_SHA384] = "SHA-384", [DIGEST_SHA512] = "SHA-512",
    };
    json_array_append_new(
        doc_array(component, "hashes"),
        json_pack("{s:s, s:o}", "alg", names[digest->kind], "content", digest_to_json(digest)));
}

static void add_digests(json_t *component, const json_t *item)
{
    struct digest digest;
    for (enum digest_kind kind = 0; kind < DIGEST_KINDS; kind++)
        if (digest_from_hex(doc_bytes(doc_at(item, digest_name(kind))), &digest))
            add_digest(component, &digest);
}

/* "" if the ecosystem has no package URL. */
static const char *purl_of(struct page *page, const char *ecosystem, const json_t *item)
{
    static const char *const types[][2] = {
        {"npm", "npm"},    {"cargo", "cargo"}, {"golang", "golang"}, {"nuget", "nuget"},
        {"wheel", "pypi"}, {"sdist", "pypi"},  {"conda", "conda"},   {"maven", "maven"},
    };
    const char *type = NULL;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        type = strcmp(ecosystem, types[i][0]) == 0 ? types[i][1] : type;
    struct bytes version = doc_bytes(doc_at(item, "version"));
    char *name = arena_string(&page->arena, doc_bytes(doc_at(item, "name")));
    if (!type || !*name)
        return "";
    for (char *at = name; *at; at++) {
        if (strcmp(type, "maven") == 0 && *at == ':')
            *at = '/';
        if (strcmp(type, "pypi") == 0)
            *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    }
    struct buffer purl = {0};
    buffer_printf(&purl, "pkg:%s/", type);
    exchange_percent_encode(&purl, bytes_str(name), "/");
    buffer_add_text(&purl, version.size ? "@" : "");
    exchange_percent_encode(&purl, version, "");
    const char *text = arena_string(&page->arena, buffer_bytes(&purl));
    buffer_free(&purl);
    return text;
}

static void describe_package(struct page *page, json_t *component, const json_t *item,
                             const char *purl)
{
    const char *license = page_value(page, item, "license");
    set_text(component, "version",
             page_clip(page, page_value(page, item, "version"), LONGEST_VERSION));
    set_text(component, "description", page_value(page, item, "description"));
    set_text(component, "purl", purl);
    /* As a name, since nothing has checked that it is an SPDX expression. */
    if (*license)
        json_object_set_new(component, "licenses",
                            json_pack("[{s:{s:s}}]", "license", "name", license));
    add_property(component, "install-scripts", page_join(page, doc_at(item, "install_scripts"), 0));
}

static void link_to(struct bill *bill, const char *user, const char *used)
{
    if (user)
        json_object_set_new(doc_object(bill->uses, user), used, json_null());
}

/* The one component that has this bom-ref, which `user` depends on if it is known. Borrowed. */
static json_t *component_for(struct bill *bill, const char *ref, const char *name, const char *user,
                             bool *is_new)
{
    void **slot = map_slot(&bill->page.arena, &bill->listed, bytes_str(ref));
    *is_new = !*slot;
    if (*is_new) {
        *slot = json_pack("{s:s, s:s, s:s}", "type", "library", "bom-ref", ref, "name", name);
        json_array_append_new(bill->components, *slot);
    }
    link_to(bill, user, ref);
    return *slot;
}

/* NULL if it has no name or ecosystem. */
static json_t *add_package(struct bill *bill, const char *ecosystem, const json_t *item,
                           const char *user)
{
    const char *purl = purl_of(&bill->page, ecosystem, item);
    if (!*purl)
        return NULL;
    bool is_new;
    json_t *component =
        component_for(bill, purl, page_value(&bill->page, item, "name"), user, &is_new);
    if (is_new)
        describe_package(&bill->page, component, item, purl);
    return component;
}

static void add_occurrence(json_t *component, const char *path)
{
    if (!component)
        return;
    json_t *seen = doc_array(doc_object(component, "evidence"), "occurrences");
    if (!doc_text_is(json_array_get(seen, json_array_size(seen) - 1), "location", path))
        json_array_append_new(seen, json_pack("{s:s}", "location", path));
}

static void describe_binary(struct page *page, json_t *component, const json_t *native)
{
    static const char *const keys[] = {
        "format", "os", "glibc_min", "signature.digest", "signature.trust", "signature.signer",
    };
    const char *type = doc_text_is(native, "kind", "program")   ? "application"
                       : doc_text_is(native, "kind", "library") ? "library"
                                                                : "file";
    doc_set_text(component, "type", type);
    add_digests(component, native);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_property(component, keys[i], page_value(page, native, keys[i]));
    add_property(component, "vouched_by", page_join(page, doc_at(native, "vouched_by"), 0));
}

/* The slices of a universal binary are one component. */
static void add_binary(struct bill *bill, const json_t *native, const char *user, const char *scope)
{
    struct page *page = &bill->page;
    const char *path = page_value(page, native, "path");
    const char *ref = arena_printf(&page->arena, "%s%s", scope, path);
    bool is_new;
    json_t *binary = component_for(bill, ref, path, user, &is_new);
    if (is_new)
        describe_binary(page, binary, native);
    add_property(binary, "arch", page_value(page, native, "arch"));

    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(native, "components"), i, item)
        add_occurrence(add_package(bill, page_value(page, item, "ecosystem"), item, ref), path);
    json_array_foreach (doc_at(native, "embedded"), i, item) {
        const char *name = arena_printf(&page->arena, "%s at 0x%llx", path,
                                        (unsigned long long)doc_integer(item, "offset"));
        json_t *inner = json_pack("{s:s, s:s}", "type", "file", "name", name);
        describe_binary(page, inner, item);
        json_array_append_new(doc_array(binary, "components"), inner);
    }
}

/* A tree from --deps says who first asked for each package; a lockfile's does not. */
static const char *user_of(struct bill *bill, const json_t *item, const char *root)
{
    const json_t *parent = doc_at(item, "parent");
    return json_is_null(parent) ? root : map_get(&bill->refs, doc_bytes(parent));
}

static void add_tree_package(struct bill *bill, const json_t *item, const char *root)
{
    struct page *page = &bill->page;
    json_t *component = add_package(bill, "npm", item, user_of(bill, item, root));
    if (!component)
        return;
    add_property(component, "status", page_value(page, item, "status"));
    struct bytes integrity = doc_bytes(doc_at(item, "integrity"));
    for (struct digest digest; sri_next(&integrity, &digest);)
        add_digest(component, &digest);

    const char *ref = doc_text(component, "bom-ref");
    size_t i;
    const json_t *inner;
    json_array_foreach (doc_at(item, "natives"), i, inner)
        add_binary(bill, inner, ref, arena_printf(&page->arena, "%s#", ref));
}

static void add_tree(struct bill *bill, const json_t *packages, const char *root)
{
    struct page *page = &bill->page;
    size_t i;
    const json_t *item;
    json_array_foreach (packages, i, item) {
        const char *id = arena_printf(&page->arena, "%s@%s", page_value(page, item, "name"),
                                      page_value(page, item, "version"));
        const char *purl = purl_of(page, "npm", item);
        if (*purl && !doc_text_is(item, "status", "skipped"))
            *map_slot(&page->arena, &bill->refs, bytes_str(id)) = (void *)purl;
    }
    json_array_foreach (packages, i, item)
        if (!doc_text_is(item, "status", "skipped"))
            add_tree_package(bill, item, root);
}

static json_t *subject_of(struct page *page, const json_t *report, const char *ref)
{
    const json_t *package = doc_at(report, "package");
    const char *name = page_value(page, package, "name");
    json_t *subject =
        json_pack("{s:s, s:s, s:s}", "type", *name ? "library" : "file", "bom-ref", ref, "name",
                  *name ? name : page_value(page, report, "artifact.source"));
    describe_package(page, subject, package,
                     purl_of(page, page_value(page, package, "ecosystem"), package));
    add_digests(subject, doc_at(report, "artifact"));
    add_property(subject, "complete", json_is_true(doc_at(report, "complete")) ? "true" : "false");
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(package, "dependencies"), i, item)
        if (!doc_text_is(item, "kind", "dev"))
            add_property(subject, "declared-dependency",
                         arena_printf(&page->arena, "%s %s", page_value(page, item, "name"),
                                      page_value(page, item, "spec")));
    return subject;
}

static json_t *graph_of(json_t *uses)
{
    json_t *graph = json_array();
    const char *ref, *used;
    json_t *set, *unused;
    json_object_foreach (uses, ref, set) {
        json_t *node = json_pack("{s:s}", "ref", ref);
        json_object_foreach (set, used, unused)
            json_array_append_new(doc_array(node, "dependsOn"), json_string(used));
        json_array_append_new(graph, node);
    }
    return graph;
}

/* A UUID of version 8 from the content, so that the same input gives the same bytes. */
static json_t *serial_of(const json_t *bom)
{
    struct buffer text = {0};
    json_render(&text, bom, LAYOUT_COMPACT);
    struct digest digest = digest_of(DIGEST_SHA256, buffer_bytes(&text));
    buffer_free(&text);
    struct digest_hex hex = digest_to_hex(&digest);
    return doc_printf("urn:uuid:%.8s-%.4s-8%.3s-8%.3s-%.12s", hex.text, hex.text + 8, hex.text + 12,
                      hex.text + 15, hex.text + 18);
}

void cyclonedx_render(struct buffer *out, const json_t *documents, const struct rendering *how)
{
    (void)how;
    const char *root = "target";
    const json_t *report = json_array_get(documents, 0);
    struct bill bill = {.components = json_array(), .uses = json_object()};
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(report, "natives"), i, item)
        add_binary(&bill, item, root, "file:");
    json_array_foreach (doc_at(report, "package.bundled"), i, item)
        add_occurrence(add_package(&bill, "npm", item, root), page_value(&bill.page, item, "path"));
    add_tree(&bill, doc_at(report, "packages"), root);

    /* What a binary reveals of its ingredients is a lower bound, so no bill is ever "complete". */
    json_t *bom = json_pack(
        "{s:s, s:s, s:n, s:i, s:{s:{s:[{s:s, s:s, s:s}]}, s:o}, s:o, s:o, s:[{s:s, s:[s]}]}",
        "bomFormat", "CycloneDX", "specVersion", "1.6", "serialNumber", "version", 1, "metadata",
        "tools", "components", "type", "application", "name", "assay", "version", ASSAY_VERSION,
        "component", subject_of(&bill.page, report, root), "components", bill.components,
        "dependencies", graph_of(bill.uses), "compositions", "aggregate",
        json_is_true(doc_at(report, "complete")) ? "unknown" : "incomplete", "assemblies", root);
    json_object_set_new(bom, "serialNumber", serial_of(bom));
    json_render(out, bom, LAYOUT_INDENTED);
    json_decref(bom);
    json_decref(bill.uses);
    arena_free(&bill.page.arena);
}
