/* The report's lists of what ends up on disk, and what does not. */
#include "formats/base/doc.h"
#include "formats/base/packed.h"
#include "inspect/scan/analyses.h"
#include "inspect/scan/rules.h"
#include "inspect/scan/state.h"

static void mark_bins_runnable(struct scan *scan)
{
    const char *name;
    json_t *path;
    json_object_foreach (doc_at(scan->report, "package.bins"), name, path) {
        struct member *member = scan_member(scan, doc_bytes(path));
        if (member)
            member->mode = 0755;
    }
}

static json_t *describe(struct buffer *out, const struct member *member)
{
    struct digest_hex hex = digest_to_hex(&member->sha256);
    pack_begin(out, JSON_OBJECT);
    PACK_TEXT_AT(out, "path", bytes_str(member->path));
    PACK_AT(out, "size", JSON_INTEGER, member->size);
    PACK_AT(out, "mode", JSON_INTEGER, member->mode);
    PACK_TEXT_AT(out, "sha256", bytes_str(hex.text));
    PACK_TEXT_AT(out, "kind", bytes_str(kind_name(member->kind)));
    return pack_end(out);
}

/* A stretch of the members, which one thread describes. */
struct stretch {
    member_list members;
    json_t *files;
    uint64_t size;
    LIST_OF(const struct member *) notable;
};

static void describe_stretch(void *stretches, size_t index, struct arena *arena)
{
    struct stretch *stretch = (struct stretch *)stretches + index;
    struct buffer scratch = {0};
    stretch->files = doc_adopt(arena, json_array());
    for (size_t i = 0; i < stretch->members.count; i++) {
        const struct member *member = stretch->members.items[i];
        if (member->kind == KIND_OPAQUE || member->mode & (S_ISUID | S_ISGID))
            *LIST_PUSH(arena, &stretch->notable) = member;
        if (member->depth)
            continue;
        json_array_append_new(stretch->files, describe(&scratch, member));
        stretch->size += member->size;
    }
    buffer_free(&scratch);
}

static void list_files(struct scan *scan)
{
    enum { STRETCH = 256, MEMBER_WEIGHT = 512 };
    size_t count = (scan->members.count + STRETCH - 1) / STRETCH;
    struct stretch *stretches = arena_alloc(&scan->arena, count, sizeof *stretches);
    for (size_t i = 0; i < count; i++)
        stretches[i].members =
            (member_list){scan->members.items + i * STRETCH,
                          i + 1 < count ? STRETCH : scan->members.count - i * STRETCH};
    pool_for_each(scan->pool, count, scan->members.count * MEMBER_WEIGHT, describe_stretch,
                  stretches);

    json_t *files = doc_array(scan->report, "files");
    uint64_t total = 0;
    size_t closed = 0;
    const char *first_closed = NULL;
    for (const struct stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        json_array_extend(files, stretch->files);
        total += stretch->size;
        for (size_t i = 0; i < stretch->notable.count; i++) {
            const struct member *member = stretch->notable.items[i];
            if (member->kind == KIND_OPAQUE && closed++ == 0)
                first_closed = member->path;
            if (!member->depth && member->mode & (S_ISUID | S_ISGID))
                report_finding(scan->report, &archive_rules[ARCHIVE_SPECIAL_MODE], member->path,
                               "has mode %04o", member->mode);
        }
    }
    doc_set_integer(doc_object(scan->report, "artifact"), "unpacked_size", total);
    if (closed)
        report_not_checked(
            scan->report,
            "Not opened: %s%s, of a kind that assay does not read (MSI, CAB, RAR...).",
            first_closed, closed > 1 ? " and others" : "");
}

static int compare_paths(const json_t *a, const json_t *b)
{
    return bytes_compare(doc_bytes(doc_at(a, "path")), doc_bytes(doc_at(b, "path")));
}

/* Members that had no visit. */
struct unvisited {
    size_t hard_links, large;
    const char *first_large;
};

static void list_containers(struct scan *scan, const struct contents *contents,
                            struct unvisited *unvisited)
{
    for (size_t i = 0; i < contents->skipped.count; i++)
        json_array_append_new(doc_array(scan->report, "skipped"),
                              json_pack("{s:s, s:s}", "path", contents->skipped.items[i].path,
                                        "reason", contents->skipped.items[i].reason));
    json_int_t count = 0;
    for (size_t i = 0; i < contents->items.count; i++) {
        const struct item *item = contents->items.items[i];
        count += !item->beaten_by && !item->link;
        unvisited->hard_links += item->same_as && !item->beaten_by;
        if (item->only_hashed && !item->beaten_by && unvisited->large++ == 0)
            unvisited->first_large = item->member.path;
        if (item->nested && !item->beaten_by)
            list_containers(scan, item->nested, unvisited);
    }
    if (contents->outer && contents->container != CONTAINER_FILE)
        json_array_append_new(doc_array(scan->report, "nested"),
                              json_pack("{s:s, s:s, s:I}", "path", contents->outer->member.path,
                                        "format", contents->format, "files", count));
}

static void finish(struct scan *scan)
{
    if (scan->container == CONTAINER_NPM)
        mark_bins_runnable(scan);
    list_files(scan);

    struct unvisited unvisited = {0};
    list_containers(scan, scan->state->contents, &unvisited);
    doc_sort(doc_array(scan->report, "skipped"), compare_paths);
    doc_sort(doc_array(scan->report, "nested"), compare_paths);
    if (unvisited.hard_links)
        report_not_checked(scan->report,
                           "Hard links (%zu) were analysed only under one of their names.",
                           unvisited.hard_links);
    if (unvisited.large)
        report_not_checked(scan->report, "Only hashed, because of its size: %s%s.",
                           unvisited.first_large, unvisited.large > 1 ? " and others" : "");

    json_t *links = doc_array(scan->report, "links");
    for (size_t i = 0; i < scan->links.count; i++)
        json_array_append_new(links, json_pack("{s:s, s:s}", "path", scan->links.items[i].path,
                                               "target", scan->links.items[i].target));
}

const struct analysis_steps files_analysis = {.finish = finish};
