/* One list against the shipped bytes. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/verify/lists.h"
#include "inspect/verify/rules.h"

enum { ABSENT_SHOWN = 20 };

enum result { IGNORED, ABSENT, UNHASHED, MATCHED, MISMATCHED, RESULTS };

struct tally {
    size_t counts[RESULTS];
    size_t boilerplate; /* mismatches in files that every project has */
    bool native_differs;
};

static const struct digest *digest_of_member(const struct member *member, enum digest_kind kind)
{
    const struct list_facts *facts = member->facts[ANALYSIS_LISTS];
    return kind == DIGEST_SHA256 ? &member->sha256 : facts ? facts->digests[kind] : NULL;
}

/* A list cannot hold its own digest, though `sha256sum * >SUMS` makes it try. */
static enum result judge(const struct bundled_list *list, const struct claim *claim,
                         const struct member *member)
{
    if (!claim->hashed || member == list->member)
        return IGNORED;
    if (!member)
        return claim->about == CLAIM_FILE ? ABSENT : IGNORED;
    const struct digest *actual = digest_of_member(member, claim->digest.kind);
    if (actual && digest_equal(actual, &claim->digest))
        return MATCHED;
    if (claim->about == CLAIM_PACKAGE ||
        (claim->about == CLAIM_COMPONENT && !kind_is_native(member->kind)))
        return IGNORED;
    return actual ? MISMATCHED : UNHASHED;
}

static bool is_boilerplate(const struct member *member)
{
    static const char *const stems[] = {"readme",  "license", "licence",
                                        "copying", "notice",  "changelog"};
    struct bytes name = bytes_after_last(bytes_str(member->path), '/');
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (bytes_is_nocase(bytes_until(name, '.'), stems[i]))
            return !kind_is_native(member->kind);
    return false;
}

static struct tally try_base(struct lists *lists, const struct bundled_list *list,
                             struct bytes base)
{
    struct tally tally = {0};
    for (size_t i = 0; i < list->listing.claims.count; i++) {
        const struct claim *claim = &list->listing.claims.items[i];
        const struct member *member = lists_resolve(lists, list, base, claim);
        enum result result = judge(list, claim, member);
        tally.counts[result]++;
        tally.native_differs |= result == MISMATCHED && kind_is_native(member->kind);
        tally.boilerplate += result == MISMATCHED && is_boilerplate(member);
    }
    return tally;
}

/*
 * Where paths start is not written down, so the folder under which most files match is taken. With
 * no match at all, a folder above the list's own is believed only if it has a listed binary or half
 * of the listed files: a README.md alone does not make a stranger's list this package's.
 */
static struct bytes choose_base(struct lists *lists, const struct bundled_list *list)
{
    struct bytes bases[LIST_BASES];
    size_t count = lists_bases(list, bases);
    size_t chosen = 0;
    size_t best = 0;
    for (size_t i = 0; count > 1 && i < count; i++) {
        struct tally tally = try_base(lists, list, bases[i]);
        size_t differing = tally.counts[MISMATCHED] + tally.counts[UNHASHED];
        bool plausible =
            i == 0 || tally.native_differs || differing - tally.boilerplate >= tally.counts[ABSENT];
        size_t score = 2 * tally.counts[MATCHED] + (differing && plausible);
        /* A changed file beside its list is not excused by an unchanged namesake further up. */
        if (i == 0 && differing > tally.counts[ABSENT])
            return bases[0];
        if (score > best) {
            best = score;
            chosen = i;
        }
    }
    return bases[chosen];
}

/* All that it shares with this archive is the name of a README or licence. */
static bool is_about_something_else(const struct tally *tally)
{
    return !tally->counts[MATCHED] && tally->boilerplate &&
           tally->counts[MISMATCHED] == tally->boilerplate &&
           tally->counts[ABSENT] >= tally->boilerplate;
}

static void contradict(struct lists *lists, const struct bundled_list *list,
                       const struct claim *claim, struct member *member)
{
    struct list_facts *facts = lists_facts(&lists->scan->arena, member);
    if (list->secondhand || facts->contradicted)
        return;
    facts->contradicted = true;
    const struct digest *actual = digest_of_member(member, claim->digest.kind);
    report_finding(lists->scan->report, &verify_rules[LIST_MISMATCH], member->path,
                   "its %s is %s, but %s lists %s", digest_name(claim->digest.kind),
                   actual ? digest_to_hex(actual).text : "unknown", list->member->path,
                   digest_to_hex(&claim->digest).text);
}

/* A binary may have been moved or renamed since it was listed. */
static struct member *find_by_content(const struct lists *lists, const struct claim *claim)
{
    return claim->hashed && claim->digest.kind == DIGEST_SHA256
               ? map_get(&lists->natives, digest_bytes(&claim->digest))
               : NULL;
}

static enum result apply(struct lists *lists, const struct bundled_list *list, struct bytes base,
                         const struct claim *claim, json_t *item)
{
    struct member *member = lists_resolve(lists, list, base, claim);
    if (member && list->exhaustive)
        lists_facts(&lists->scan->arena, member)->recorded = true;
    if (!member)
        member = find_by_content(lists, claim);
    enum result result = judge(list, claim, member);
    if (result == MATCHED)
        lists_facts(&lists->scan->arena, member)->vouchers |= 1U << list->voucher;
    if (result == MATCHED && claim->digest.kind < DIGEST_SHA256)
        json_object_set_new(item, "weak", json_true());
    if (result == ABSENT && json_array_size(doc_at(item, "absent_paths")) < ABSENT_SHOWN)
        json_array_append_new(doc_array(item, "absent_paths"), doc_string(claim->path));
    if (result == MISMATCHED) {
        json_t *mismatched = doc_array(item, "mismatched");
        if (lists_facts(&lists->scan->arena, member)->last_against != list)
            json_array_append_new(mismatched, doc_string(bytes_str(member->path)));
        lists_facts(&lists->scan->arena, member)->last_against = list;
        contradict(lists, list, claim, member);
    }
    return result;
}

static json_t *describe(const struct bundled_list *list, struct bytes base)
{
    json_t *item = json_object();
    doc_set_text(item, "path", list->member->path);
    doc_set_text(item, "format", list->listing.format);
    doc_set_text(item, "type", lists_voucher_name(list->voucher));
    json_object_set_new(item, "base", doc_string(base));
    json_object_set_new(item, "secondhand", json_boolean(list->secondhand));
    json_object_set_new(item, "weak", json_false());
    doc_set_integer(item, "components", list->listing.components.count);
    doc_array(item, "mismatched");
    doc_array(item, "absent_paths");
    return item;
}

void lists_compare(struct lists *lists, struct bundled_list *list)
{
    json_t *report = lists->scan->report;
    struct bytes base = choose_base(lists, list);
    struct tally trial = try_base(lists, list, base);
    list->secondhand |= is_about_something_else(&trial);
    json_t *item = describe(list, base);
    json_array_append_new(doc_array(report, "lists"), item);
    size_t counts[RESULTS] = {0};
    for (size_t i = 0; i < list->listing.claims.count; i++)
        counts[apply(lists, list, base, &list->listing.claims.items[i], item)]++;
    doc_set_integer(item, "matched", counts[MATCHED]);
    doc_set_integer(item, "absent", counts[ABSENT]);
    if (list->listing.odd_line)
        doc_set_integer(item, "unread_line", list->listing.odd_line);
    if (counts[UNHASHED])
        report_finding(report, &verify_rules[LIST_UNREADABLE], list->member->path,
                       "%zu of the files that it lists could not be hashed its way",
                       counts[UNHASHED]);
}
