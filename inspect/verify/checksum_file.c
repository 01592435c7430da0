/* The archive against the list in --checksums. */
#include "formats/base/memory.h"
#include "formats/checksums/checksums.h"
#include "formats/package/package.h"
#include "inspect/verify/checks.h"

/*
 * How closely an entry names the archive. Within each of the two ways to reach it, a longer path
 * that fits ranks higher, and one that leads there from the list's folder highest.
 */
enum { FIT_NONE, FIT_OTHER_FOLDER, FIT_NAME, FIT_WITHIN_A_WAY = 1 << 24 };

/* One spelling for each path: a slash before every part, and no "." or ".." parts. */
static struct bytes spell(struct arena *arena, const char *folder, struct bytes path)
{
    const char *joined = arena_printf(arena, "%s/%.*s", folder, BYTES_ARG(path));
    return bytes_str(arena_printf(arena, "/%s", package_inner_path(arena, bytes_str(joined))));
}

static size_t fit_of(struct scan *scan, const struct demands *demands, struct bytes path)
{
    struct bytes name = bytes_after_last(bytes_after_last(path, '/'), '\\');
    if (!name.size || !bytes_is(name, scan->source->name))
        return FIT_NONE;
    struct bytes ending = spell(&scan->arena, "", path);
    bool bare = ending.size == name.size + 1;
    for (size_t i = 0; i < COUNT_OF(demands->ways); i++) {
        const struct way *way = &demands->ways[i];
        size_t top = (COUNT_OF(demands->ways) + 1 - i) * FIT_WITHIN_A_WAY;
        struct bytes archive = spell(&scan->arena, way->source_folder, name);
        if (bytes_equal(spell(&scan->arena, way->list_folder, path), archive))
            return top;
        if (!bare && bytes_ends(archive, ending))
            return top - FIT_WITHIN_A_WAY + ending.size;
    }
    return bare ? FIT_NAME : FIT_OTHER_FOLDER;
}

/* Keeps the entries that fit best. Bare digests count only in a list that names no file. */
static size_t narrow(struct listing *list, struct scan *scan, const struct demands *demands)
{
    size_t best = FIT_NONE;
    bool names_files = false;
    for (size_t i = 0; i < list->claims.count; i++) {
        size_t fit = fit_of(scan, demands, list->claims.items[i].path);
        best = fit > best ? fit : best;
        names_files |= list->claims.items[i].path.size > 0;
    }
    if (!names_files)
        return list->claims.count ? FIT_NAME : FIT_NONE;
    if (best == FIT_NONE)
        return best;
    size_t kept = 0;
    for (size_t i = 0; i < list->claims.count; i++)
        if (fit_of(scan, demands, list->claims.items[i].path) == best)
            list->claims.items[kept++] = list->claims.items[i];
    list->claims.count = kept;
    return best;
}

static bool holds(struct scan *scan, const struct claim *claim)
{
    const struct digest *actual = scan_digest(scan, claim->digest.kind);
    return actual && digest_equal(actual, &claim->digest);
}

/*
 * The entry that decides: one that fails, or else the strongest. Where the list has the name in
 * several folders, the archive need only be one of those files.
 */
static const struct claim *decisive(struct scan *scan, const struct listing *list, size_t fit)
{
    const struct claim *strongest = NULL;
    for (size_t i = 0; i < list->claims.count; i++) {
        const struct claim *claim = &list->claims.items[i];
        if (holds(scan, claim) && (!strongest || claim->digest.kind > strongest->digest.kind))
            strongest = claim;
    }
    for (size_t i = 0; i < list->claims.count; i++) {
        const struct claim *claim = &list->claims.items[i];
        if (!holds(scan, claim) &&
            (!strongest || fit != FIT_OTHER_FOLDER || bytes_equal(claim->path, strongest->path)))
            return claim;
    }
    return strongest;
}

/* What may explain why the list does not name the archive. */
static const char *hint(struct scan *scan, const struct listing *list)
{
    for (size_t i = 0; i < list->claims.count; i++) {
        const struct claim *claim = &list->claims.items[i];
        if (claim->digest.kind >= DIGEST_SHA256 && holds(scan, claim))
            return arena_printf(&scan->arena, "; line %zu has its digest under the name '%.*s'",
                                claim->line, BYTES_ARG(claim->path));
    }
    return list->odd_line ? arena_printf(&scan->arena, "; line %zu is not a SHA digest and a name",
                                         list->odd_line)
                          : "";
}

/* These digests are as long as SHA-2's, so only the name of their list tells them apart. */
static bool names_other_algorithm(const char *path, const struct source *source)
{
    static const char *const words[] = {"b2sum", "b3sum", "blake2", "blake3", "sha3-", "sha3sum"};
    struct bytes name = bytes_after_last(bytes_str(path), '/');
    bytes_consume(&name, bytes_str(source->name));
    bytes_consume(&name, BYTES("."));
    bool found = bytes_is_nocase(name, "b2") || bytes_is_nocase(name, "b3");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        found |= bytes_starts_nocase(name, words[i]);
    return found;
}

void checks_checksum_file(struct scan *scan, const struct demands *demands)
{
    const char *path = scan->request->options->checksums;
    struct listing list = {.arena = &scan->arena};
    struct error error;
    checksums_read(&list, demands->checksums);
    if (!listing_is_whole(&list, &error)) {
        report_check(scan->report, "checksums", CHECK_UNAVAILABLE, true, "%s has %s", path,
                     error.message);
        return;
    }
    size_t fit = narrow(&list, scan, demands);
    const struct claim *claim = fit == FIT_NONE ? NULL : decisive(scan, &list, fit);
    if (!claim) {
        report_check(scan->report, "checksums", CHECK_UNAVAILABLE, true,
                     "%s has no entry for '%s'%s", path, scan->source->name, hint(scan, &list));
        return;
    }
    if (!holds(scan, claim) && names_other_algorithm(path, scan->source)) {
        report_check(scan->report, "checksums", CHECK_UNAVAILABLE, true,
                     "by its name, %s holds BLAKE or SHA-3 digests, which are not read", path);
        return;
    }
    struct digest_hex hex = digest_to_hex(&claim->digest);
    const char *giver = arena_printf(&scan->arena, "line %zu of %s", claim->line, path);
    if (fit == FIT_OTHER_FOLDER)
        giver = arena_printf(&scan->arena, "%s (for '%.*s')", giver, BYTES_ARG(claim->path));
    checks_add_comparison(scan, &(struct comparison){"checksums", giver, true, claim->digest.kind,
                                                     holds(scan, claim), hex.text});
}
