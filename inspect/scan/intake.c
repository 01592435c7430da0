#include "inspect/scan/intake.h"

#include "formats/archive/zip_index.h"
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "inspect/scan/analyses.h"
#include "inspect/scan/rules.h"
#include "inspect/scan/trail.h"

#include <inttypes.h>

#ifdef ASSAY_SANITIZED
/* AddressSanitizer sees an overrun only at the end of an allocation. */
enum { SMALLEST_IN_RING = 1024 * 1024 };
#else
enum { SMALLEST_IN_RING = 0 };
#endif

/* Beyond a core's cache, hashing a member on another core costs nothing more. */
enum { WORTH_A_TRAIL = 2 * 1024 * 1024 };

json_t *visit_report(struct visit *visit)
{
    if (!visit->member->notes)
        visit->member->notes = doc_adopt(visit->arena, json_object());
    return visit->member->notes;
}

static void open_nested(struct item *item, struct visit *visit)
{
    struct error error;
    if (!limit_allows(LIMIT_NESTING, item->member.depth + 1, &error)) {
        report_finding(visit_report(visit), &archive_rules[ARCHIVE_LIMIT], item->member.path, "%s",
                       error.message);
        return;
    }
    item->nested = contents_new(visit->arena, item, &item->state->budget);
    read_archive(&(struct reader){item->state, item->nested},
                 &(struct input){visit->data.size, visit->data},
                 bytes_after_last(bytes_str(item->member.path), '/'));
}

static bool holds_archive(enum kind kind, struct bytes data)
{
    bool may_lead_zip = kind == KIND_SCRIPT || kind == KIND_DATA || kind_is_native(kind);
    return kind_is_archive(kind) ||
           (may_lead_zip && zip_index_ends(&(struct input){data.size, data}));
}

static void visit_item(struct item *item, struct bytes data, struct arena *arena)
{
    const struct scan *scan = item->state->scan;
    const struct request *request = scan->request;
    struct visit visit = {scan, &item->member, data, arena};
    item->member.kind = kind_of(data);
    item->member.visited = true;
    for (enum analysis analysis = 0; analysis < ANALYSIS_COUNT; analysis++)
        if ((request->analyses & ANALYSIS_BIT(analysis)) && analysis_steps(analysis)->visit)
            analysis_steps(analysis)->visit(&visit);
    if (request->visitor)
        request->visitor(&visit, request->context);
    if (!request->shallow && holds_archive(item->member.kind, data))
        open_nested(item, &visit);
}

void intake_visit(struct load *load, struct arena *arena)
{
    struct item *item = (struct item *)load;
    struct bytes data = bytes_of(load->data, load->size);
    if (!load->reader)
        item->member.sha256 = digest_of(DIGEST_SHA256, data);
    visit_item(item, data, arena);
}

bool intake_begin(struct intake *intake, struct reader *reader, struct item *item, uint64_t size)
{
    struct backlog *backlog = &reader->state->backlog;
    *intake = (struct intake){reader, item, size};
    item->state = reader->state;
    if (size != ENTRY_SIZE_UNKNOWN && !(reader_expect(reader, item->member.path, 0, size) &&
                                        budget_add_content(&reader->state->budget, size)))
        return false;
    if (reader->contents->outer)
        return true;
    if (size > BACKLOG_LARGEST || size > limit_of(LIMIT_MEMBER) ||
        (int64_t)size < SMALLEST_IN_RING) {
        backlog_make_room(backlog, size == ENTRY_SIZE_UNKNOWN ? BACKLOG_LARGEST : size);
    } else {
        item->load.size = size;
        backlog_reserve(backlog, &item->load);
    }
    return true;
}

/* Node.js and a shell run a file whatever its other bytes look like. */
static bool could_be_parsed(const struct member *member, struct bytes head)
{
    static const char *const endings[] = {"js",   "cjs", "mjs", "jsx", "ts", "cts", "mts",
                                          "json", "sh",  "bat", "ps1", "py", "pth"};
    struct bytes ending = bytes_after_last(bytes_str(member->path), '.');
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (bytes_is_nocase(ending, endings[i]))
            return true;
    return bytes_starts(head, BYTES("#!")) ||
           (member->kind != KIND_DATA && member->kind != KIND_IMAGE && member->kind != KIND_OPAQUE);
}

static bool is_ignored_text(const struct scan *scan, struct member *member, struct bytes head)
{
    bool ignored = member->kind == KIND_TEXT && !scan->request->visitor;
    for (enum analysis analysis = 0; ignored && analysis < ANALYSIS_COUNT; analysis++) {
        const struct analysis_steps *steps = analysis_steps(analysis);
        if ((scan->request->analyses & ANALYSIS_BIT(analysis)) && steps->visit)
            ignored =
                steps->ignores_text && steps->ignores_text(&(struct visit){scan, member, head});
    }
    return ignored;
}

/* `unread` if a visit might have found something. */
static void hash_only(struct intake *intake, bool unread)
{
    intake->item->only_hashed = unread;
    intake->item->member.visited = !unread;
    intake->hasher = hasher_new(DIGEST_SHA256);
    hasher_add(intake->hasher, buffer_bytes(&intake->growing));
    buffer_free(&intake->growing);
}

static void add_in_place(struct load *load, size_t offset, struct bytes chunk)
{
    if (load->pages)
        pages_reach(load->pages, offset + chunk.size);
    if (chunk.size)
        memcpy(load->data + offset, bytes_data(chunk), chunk.size);
}

static void move_to_pages(struct intake *intake)
{
    struct load *load = &intake->item->load;
    load->pages = ARENA_NEW(intake->reader->contents->arena, struct pages);
    *load->pages = pages_map(intake->declared);
    load->data = load->pages->start;
    add_in_place(load, 0, buffer_bytes(&intake->growing));
    buffer_free(&intake->growing);
}

/* Decides from its first bytes whether a large member is worth holding whole. */
static void judge(struct intake *intake, uint64_t size)
{
    struct error error;
    struct member *member = &intake->item->member;
    member->kind = kind_of(buffer_bytes(&intake->growing));
    intake->judged = true;
    if (size > BACKLOG_LARGEST && !could_be_parsed(member, buffer_bytes(&intake->growing)) &&
        !intake->reader->state->scan->request->visitor) {
        hash_only(intake, true);
    } else if (size > BACKLOG_LARGEST && is_ignored_text(intake->reader->state->scan, member,
                                                         buffer_bytes(&intake->growing))) {
        hash_only(intake, false);
    } else if (!limit_allows(LIMIT_MEMBER, size, &error)) {
        contents_finding(intake->reader->contents, ARCHIVE_LIMIT, member->path,
                         "hashed but not parsed: %s", error.message);
        hash_only(intake, true);
    } else if (size == intake->declared && size > BACKLOG_LARGEST) {
        move_to_pages(intake);
    } else if (size == intake->declared) {
        buffer_reserve(&intake->growing, size - intake->growing.size);
    }
}

static void add_outside_ring(struct intake *intake, struct bytes chunk)
{
    bool sized = intake->declared != ENTRY_SIZE_UNKNOWN;
    /* Before the buffer doubles for bytes that it may not hold. */
    if (!sized && intake->judged && !intake->hasher)
        judge(intake, intake->received);
    if (intake->hasher) {
        hasher_add(intake->hasher, chunk);
        return;
    }
    buffer_add(&intake->growing, chunk);
    bool ready =
        sized ? intake->received >= KIND_HEAD_SIZE || intake->received == intake->declared
              : intake->received > BACKLOG_LARGEST || intake->received > limit_of(LIMIT_MEMBER);
    if (ready && !intake->judged)
        judge(intake, sized ? intake->declared : intake->received);
}

static void hash_behind(struct intake *intake)
{
    const struct scan *scan = intake->reader->state->scan;
    struct item *item = intake->item;
    /* A visitor may use the digest, and a nested archive is not read by the pool's owner. */
    if (!intake->trail && intake->declared >= WORTH_A_TRAIL && scan->request->jobs > 1 &&
        !scan->request->visitor && !intake->reader->contents->outer)
        intake->trail = trail_new(scan->pool, &item->load, intake->declared, &item->member.sha256);
    if (intake->trail)
        trail_advance(intake->trail, intake->received);
}

bool intake_add(struct intake *intake, struct bytes chunk)
{
    struct load *load = &intake->item->load;
    uint64_t offset = intake->received;
    intake->received += chunk.size;
    if (intake->declared == ENTRY_SIZE_UNKNOWN
            ? !budget_add_content(&intake->reader->state->budget, chunk.size)
            : intake->received > intake->declared)
        return false;
    if (load->data)
        add_in_place(load, offset, chunk);
    else
        add_outside_ring(intake, chunk);
    if (load->data)
        hash_behind(intake);
    return true;
}

void intake_end(struct intake *intake)
{
    struct item *item = intake->item;
    struct contents *contents = intake->reader->contents;
    item->member.size = item->load.size = intake->received;
    if (intake->hasher) {
        item->member.sha256 = hasher_finish(intake->hasher);
        return;
    }
    if (!item->load.data)
        item->load.data = memory_resize(intake->growing.data, intake->received, 1);
    if (contents->outer) {
        intake_visit(&item->load, contents->arena);
        load_release(&item->load);
        return;
    }
    backlog_submit(&item->state->backlog, &item->load);
}

void intake_abandon(struct intake *intake)
{
    if (intake->hasher)
        hasher_finish(intake->hasher);
    if (intake->trail)
        trail_abandon(intake->trail);
    load_release(&intake->item->load);
    buffer_free(&intake->growing);
}

bool intake_stream(struct reader *reader, struct item *item, uint64_t size, struct stream *body)
{
    struct intake intake;
    if (!intake_begin(&intake, reader, item, size))
        return false;
    for (struct bytes chunk; (chunk = stream_next(body)).size && intake_add(&intake, chunk);)
        continue;
    if (size != ENTRY_SIZE_UNKNOWN && intake.received != size)
        stream_fail(body, "it does not have the %" PRIu64 " bytes that its header declares", size);
    if (body->failed || !body->ended) {
        intake_abandon(&intake);
        reader_damage(reader, item->member.path, body->error.message);
        return false;
    }
    intake_end(&intake);
    return true;
}
