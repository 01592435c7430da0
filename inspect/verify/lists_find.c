/* Which members are lists. Names decide, so that ordinary members cost next to nothing. */
#include "formats/archive/path.h"
#include "formats/base/limits.h"
#include "formats/base/text.h"
#include "formats/checksums/checksums.h"
#include "formats/sbom/sbom.h"
#include "inspect/verify/lists.h"
#include "inspect/verify/rules.h"

#include <ctype.h>

enum shape {
    SHAPE_NONE,
    SHAPE_SUMS,
    SHAPE_SIDECAR,
    SHAPE_DEB,
    SHAPE_RECORD,
    SHAPE_CONDA,
    SHAPE_SBOM,
    SHAPE_MAYBE_SBOM,
    SHAPE_UNSUPPORTED_SBOM,
};

enum { NAME_SIZE = 256 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool any_word(struct bytes text, bool (*test)(struct bytes, struct bytes),
                     const char *const *words)
{
    for (; *words; words++)
        if (test(text, bytes_str(*words)))
            return true;
    return false;
}

static bool is_at_top(struct bytes path, struct bytes name)
{
    return bytes_ends(path, name) && lists_is_top(bytes_first(path, path.size - name.size));
}

/* "sha256", "md5sum" and so on. */
static bool names_algorithm(struct bytes extension)
{
    enum digest_kind kind;
    extension = bytes_first(extension, bytes_find(extension, BYTES("sum")));
    return digest_kind_named(extension, &kind);
}

static enum shape shape_of_json(struct bytes name, struct bytes data)
{
    if (any_word(name, bytes_ends, WORDS(".spdx.json", ".cdx.json")))
        return SHAPE_SBOM;
    return any_word(name, bytes_contains, WORDS("bom", "spdx", "cyclonedx")) || sbom_announced(data)
               ? SHAPE_MAYBE_SBOM
               : SHAPE_NONE;
}

static enum shape shape_of_name(struct bytes name, struct bytes data)
{
    struct bytes extension = bytes_after_last(name, '.');
    if (any_word(extension, bytes_equal, WORDS("json", "jsonld")))
        return shape_of_json(name, data);
    if (any_word(extension, bytes_equal, WORDS("spdx", "sbom")))
        return SHAPE_MAYBE_SBOM;
    if (any_word(extension, bytes_equal, WORDS("xml", "yaml", "yml", "rdf")))
        return any_word(name, bytes_contains, WORDS(".spdx.", ".cdx.", "bom.xml", "cyclonedx.xml"))
                   ? SHAPE_UNSUPPORTED_SBOM
                   : SHAPE_NONE;

    if (any_word(extension, bytes_equal, WORDS("txt", "asc")) && extension.size < name.size) {
        name.size -= extension.size + 1;
        extension = bytes_after_last(name, '.');
    } else if (extension.size < name.size && !names_algorithm(extension)) {
        return SHAPE_NONE;
    }
    if (names_algorithm(extension))
        return extension.size < name.size ? SHAPE_SIDECAR : SHAPE_SUMS;
    return any_word(name, bytes_contains, WORDS("checksum", "shasum", "sha256sum", "sha512sum"))
               ? SHAPE_SUMS
               : SHAPE_NONE;
}

static enum shape shape_of(struct bytes path, struct bytes data)
{
    if (is_at_top(path, BYTES("DEBIAN/md5sums")))
        return SHAPE_DEB;
    if (is_at_top(path, BYTES("info/paths.json")))
        return SHAPE_CONDA;
    if (bytes_ends(path, BYTES(".dist-info/RECORD")))
        return SHAPE_RECORD;
    uint8_t lower[NAME_SIZE];
    struct bytes name = bytes_first(bytes_after_last(path, '/'), sizeof lower);
    for (size_t i = 0; i < name.size; i++)
        lower[i] = (uint8_t)tolower(name.data[i]);
    return shape_of_name(bytes_of(lower, name.size), data);
}

/* "tool.sha256" is about "tool", whether it gives no name or the path at which that was built. */
static void point_at_neighbour(struct bundled_list *list)
{
    struct bytes name = bytes_after_last(bytes_str(list->member->path), '/');
    for (bool found = false; !found && name.size;) {
        struct bytes extension = bytes_after_last(name, '.');
        found = !bytes_is_nocase(extension, "txt") && !bytes_is_nocase(extension, "asc");
        name.size -= extension.size + (extension.size < name.size);
    }
    struct claim *only = list->listing.claims.items;
    if (list->listing.claims.count == 1 &&
        (!only->path.size || bytes_equal(bytes_after_last(only->path, '/'), name))) {
        only->path = name;
        list->base_is_fixed = true;
    }
}

static void place(struct bundled_list *list, enum shape shape, enum container container)
{
    list->voucher = shape >= SHAPE_SBOM ? VOUCHER_SBOM : VOUCHER_CHECKSUM;
    if (shape == SHAPE_SIDECAR)
        point_at_neighbour(list);
    if (shape == SHAPE_DEB || shape == SHAPE_RECORD || shape == SHAPE_CONDA) {
        list->base = lists_parent(list->base);
        list->base_is_fixed = true;
    }
    if (shape == SHAPE_DEB)
        list->listing.format = "deb-md5sums";
    /* A RECORD further down belongs to a package that was vendored, patched or stripped since. */
    if (shape == SHAPE_RECORD) {
        list->secondhand |= !lists_is_top(list->base) || container == CONTAINER_DEB;
        list->exhaustive = container == CONTAINER_ZIP && !list->base.size;
    }
    /* Microsoft's SBOM tool describes the folder that holds its _manifest. */
    if (list->voucher == VOUCHER_SBOM && bytes_ends(lists_parent(list->base), BYTES("_manifest/")))
        list->base = lists_parent(lists_parent(list->base));
}

static bool parse(struct listing *listing, enum shape shape, struct bytes data, struct error *error)
{
    if (!limit_allows(LIMIT_DOCUMENT, data.size, error))
        return false;
    struct bytes text = text_decode(listing->arena, data);
    bool parsed = true;
    if (shape >= SHAPE_SBOM)
        parsed = sbom_read(listing, text, error);
    else if (shape == SHAPE_CONDA)
        parsed = sbom_read_conda(listing, text, error);
    else if (shape == SHAPE_RECORD)
        checksums_read_record(listing, text);
    else
        checksums_read(listing, text);
    return parsed && listing_is_whole(listing, error);
}

static void read_list(struct visit *visit, enum shape shape)
{
    const char *path = visit->member->path;
    struct bundled_list *list = ARENA_NEW(visit->arena, struct bundled_list);
    struct listing *listing = &list->listing;
    struct error error;
    list->member = visit->member;
    list->base = lists_parent(bytes_str(path));
    list->secondhand = path_is_test_data(list->base);
    listing->arena = visit->arena;
    if (!parse(listing, shape, visit->data, &error)) {
        bool expected = listing->format || (shape != SHAPE_MAYBE_SBOM && shape != SHAPE_CONDA) ||
                        visit->data.size > limit_of(LIMIT_DOCUMENT);
        if (expected && list->secondhand)
            report_not_checked(visit_report(visit), "%s is test data that could not be read.",
                               path);
        else if (expected)
            report_finding(visit_report(visit), &verify_rules[LIST_UNREADABLE], path, "%s",
                           error.message);
        return;
    }
    if (listing->format && (listing->claims.count || shape >= SHAPE_SBOM)) {
        place(list, shape, visit->scan->container);
        lists_facts(visit->arena, visit->member)->list = list;
    } else if (shape == SHAPE_SIDECAR || shape == SHAPE_SBOM) {
        report_not_checked(visit_report(visit), "%s is not a list in a form that is known.", path);
    }
}

/* Every deb has md5sums, and hashing now saves unpacking it twice. */
static bool needs_md5(const struct visit *visit)
{
    return visit->scan->container == CONTAINER_DEB && visit->member->depth == 0;
}

bool lists_ignores_text(const struct visit *head)
{
    return !needs_md5(head) && shape_of(bytes_str(head->member->path), head->data) == SHAPE_NONE;
}

void lists_visit(struct visit *visit)
{
    if (needs_md5(visit))
        lists_hash(visit, DIGEST_BIT(DIGEST_MD5));
    enum kind kind = visit->member->kind;
    if (kind != KIND_TEXT && kind != KIND_DATA)
        return;
    enum shape shape = shape_of(bytes_str(visit->member->path), visit->data);
    if (shape == SHAPE_UNSUPPORTED_SBOM &&
        any_word(visit->data, bytes_contains, WORDS("SPDXRef-", "cyclonedx.org/schema/bom")))
        report_not_checked(visit_report(visit), "%s is an SBOM in XML or YAML, which is not read.",
                           visit->member->path);
    else if (shape != SHAPE_NONE && shape != SHAPE_UNSUPPORTED_SBOM)
        read_list(visit, shape);
}
