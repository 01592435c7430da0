/* The archive against the list in --checksums. */
#include "formats/checksums/checksums.h"
#include "inspect/verify/checks.h"

/* How closely an entry names the archive. A longer path that fits ranks higher still. */
enum { FIT_NONE, FIT_OTHER_FOLDER, FIT_PATH };

static size_t fit_of(const struct source *source, struct bytes path)
{
    while (bytes_consume(&path, BYTES("./")) || bytes_consume(&path, BYTES(".\\")))
        continue;
    struct bytes name = bytes_after_last(bytes_after_last(path, '/'), '\\');
    if (!name.size || !bytes_is(name, source->name))
        return FIT_NONE;
    struct bytes label = bytes_str(source->label);
    struct bytes folder = bytes_first(label, label.size - path.size);
    bool whole = bytes_ends(label, path) && (!folder.size || bytes_ends(folder, BYTES("/")));
    return whole || name.size == path.size ? FIT_PATH + path.size : FIT_OTHER_FOLDER;
}

/* Keeps the entries that fit best. Bare digests count only in a list that names no file. */
static size_t narrow(struct listing *list, const struct source *source)
{
    size_t best = FIT_NONE;
    bool names_files = false;
    for (size_t i = 0; i < list->claims.count; i++) {
        size_t fit = fit_of(source, list->claims.items[i].path);
        best = fit > best ? fit : best;
        names_files |= list->claims.items[i].path.size > 0;
    }
    if (!names_files)
        return list->claims.count ? FIT_PATH : FIT_NONE;
    if (best == FIT_NONE)
        return best;
    size_t kept = 0;
    for (size_t i = 0; i < list->claims.count; i++)
        if (fit_of(source, list->claims.items[i].path) == best)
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
    size_t fit = narrow(&list, scan->source);
    const struct claim *claim = fit == FIT_NONE ? NULL : decisive(scan, &list, fit);
    if (!claim) {
        report_check(scan->report, "checksums", CHECK_UNAVAILABLE, true,
                     "%s has no entry for '%s'%s", path, scan->source->name, hint(scan, &list));
        return;
    }
    struct digest_hex hex = digest_to_hex(&claim->digest);
    const char *giver = arena_printf(&scan->arena, "line %zu of %s", claim->line, path);
    checks_add_comparison(scan, &(struct comparison){"checksums", giver, true, claim->digest.kind,
                                                     holds(scan, claim), hex.text});
}
