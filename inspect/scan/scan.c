#include "inspect/scan/scan.h"

#include "formats/archive/gzip.h"
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/base/sri.h"
#include "inspect/scan/analyses.h"
#include "inspect/scan/intake.h"
#include "inspect/scan/rules.h"
#include "inspect/scan/state.h"
#include "inspect/system/file.h"

#include <openssl/crypto.h>
#include <stdlib.h>

/* Up to this size a .tgz is more often an npm package than an SDK; only speed depends on it. */
enum { LIKELY_NPM_SIZE = 8 * 1024 * 1024 };
/* In the pool's terms, what sorting or checking a member costs. */
enum { MEMBER_WEIGHT = 256 };

static bool is_named_tgz(const struct scan *scan)
{
    return bytes_is_nocase(bytes_after_last(bytes_str(scan->source->name), '.'), "tgz");
}

static bool starts_in_package_folder(const struct input *input)
{
    enum { ENOUGH = 2048 };
    struct buffer scratch = {0};
    struct input head = {0};
    input_view(input, 0, ENOUGH, &scratch, &head.memory);
    struct stream *packed = stream_of_input(&head);
    struct stream *plain = kind_of(head.memory) == KIND_GZIP ? gzip_stream(packed) : NULL;
    bool found = bytes_starts(stream_next(plain ? plain : packed), BYTES("package/"));
    stream_free(plain);
    stream_free(packed);
    buffer_free(&scratch);
    return found;
}

static void read_source(struct scan *scan, bool as_npm)
{
    struct scan_state *state = scan->state;
    struct reader reader = {state, contents_new(pool_arena(scan->pool, 0), NULL, &state->budget)};
    state->contents = reader.contents;
    state->as_npm = as_npm;
    state->traits = (struct npm_traits){0};
    state->budget = (struct budget){.packed = state->input.size};
    if (scan->source->directory)
        read_directory(&reader, scan->source->fd);
    else
        read_archive(&reader, &state->input, bytes_str(scan->source->name));
    backlog_finish(&state->backlog);
}

/*
 * Only the end of a tar shows whether it is an npm package, so a wrong guess means a second pass.
 */
static void read_as_what_it_is(struct scan *scan)
{
    struct scan_state *state = scan->state;
    enum reading reading = scan->request->reading;
    if (reading != READING_AUTO || scan->source->registry || scan->source->directory) {
        read_source(scan, reading != READING_ARCHIVE);
        return;
    }
    bool guess = (is_named_tgz(scan) && state->input.size < LIKELY_NPM_SIZE) ||
                 starts_in_package_folder(&state->input);
    read_source(scan, guess);
    /* npm passes over whatever comes before the first tar header, so it needs a look of its own. */
    if (!guess && is_named_tgz(scan) && scan->container != CONTAINER_TAR && !state->budget.spent) {
        guess = true;
        read_source(scan, guess);
    }
    bool damaged = json_is_false(json_object_get(state->contents->notes, "complete"));
    bool is_npm = npm_traits_match(&state->traits, is_named_tgz(scan) || damaged);
    if (is_npm != guess && !state->budget.spent)
        read_source(scan, is_npm);
    if (!state->as_npm && state->traits.has_manifest)
        report_not_checked(scan->report, "npm would find a package.json in this archive: "
                                         "--as npm shows what it would install and run.");
}

static int compare_links(const void *a, const void *b)
{
    return strcmp(((const struct scan_link *)a)->path, ((const struct scan_link *)b)->path);
}

/* Two chores that share nothing. */
static void tidy_up(void *context, size_t chore, struct arena *arena)
{
    struct scan *scan = context;
    (void)arena;
    if (chore == 0) {
        scan_sort_members(scan);
        return;
    }
    backlog_free(&scan->state->backlog);
    /* Only here: what is read in place, like a JAR, is never unpacked onto any file system. */
    contents_check_collisions(scan->state->contents);
}

static void unpack(struct scan *scan)
{
    struct scan_state *state = scan->state;
    read_as_what_it_is(scan);
    contents_settle(state->contents, scan);
    pool_for_each(scan->pool, 2, scan->members.count * MEMBER_WEIGHT, tidy_up, scan);
    report_merge(scan->report, state->contents->notes);
    LIST_SORT(&scan->links, compare_links);
    if (state->budget.spent)
        report_finding(scan->report, &archive_rules[ARCHIVE_LIMIT], NULL, "reading stopped at %s",
                       state->budget.why.message);
}

static void add_digests(struct scan *scan, json_t *artifact)
{
    static const enum digest_kind shown[] = {DIGEST_SHA256, DIGEST_SHA512, DIGEST_SHA1};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        if (!(scan->request->digests & DIGEST_BIT(shown[i])) &&
            !digests_has(&scan->state->digests, shown[i]))
            continue;
        const struct digest *digest = scan_digest(scan, shown[i]);
        json_object_set_new(artifact, digest_name(shown[i]),
                            digest ? digest_to_json(digest) : json_null());
    }
    if (!json_object_get(artifact, "sha512"))
        return;
    const struct digest *strongest = scan_digest(scan, DIGEST_SHA512);
    struct buffer integrity = {0};
    if (strongest)
        sri_format(&integrity, strongest);
    doc_set_text(artifact, "integrity", strongest ? buffer_string(&integrity) : NULL);
    buffer_free(&integrity);
}

static void describe_artifact(struct scan *scan)
{
    const struct contents *contents = scan->state->contents;
    json_t *artifact = doc_object(scan->report, "artifact");
    if (contents) {
        doc_set_text(artifact, "format", contents->format);
        doc_set_text(artifact, "read_as", scan->container == CONTAINER_NPM ? "npm" : "archive");
    }
    json_object_set_new(artifact, "size",
                        scan->source->directory ? json_null()
                                                : json_integer(scan->state->opened.st_size));
}

/* Digests and members are read side by side, so they describe the same bytes only if this holds. */
static void check_source(struct scan *scan)
{
    bool whole = true;
    for (enum digest_kind kind = 0; kind < DIGEST_KINDS; kind++)
        if (digests_has(&scan->state->digests, kind) && !scan_digest(scan, kind))
            whole = false;
    if (scan->source->directory ||
        (whole && file_is_unchanged(scan->source->fd, &scan->state->opened)))
        return;
    report_finding(scan->report, &archive_rules[ARCHIVE_CHANGED], NULL,
                   "the file changed, or failed, while it was read");
    size_t i;
    json_t *check;
    json_array_foreach (json_object_get(scan->report, "checks"), i, check) {
        if (doc_text_is(check, "status", "verified")) {
            doc_set_text(check, "status", "unavailable");
            doc_set_text(check, "detail", "the file changed while it was read");
        }
    }
}

static struct scan *scan_new(const struct source *source, const struct request *request)
{
    struct scan *scan = memory_alloc(sizeof *scan);
    *scan =
        (struct scan){request, source, source->directory ? CONTAINER_DIRECTORY : CONTAINER_FILE};
    scan->report = doc_adopt(&scan->arena, report_new(source->label));

    struct scan_state *state = scan->state = ARENA_NEW(&scan->arena, struct scan_state);
    state->scan = scan;
    if (fstat(source->fd, &state->opened) == 0 && !source->directory)
        state->input = (struct input){(uint64_t)state->opened.st_size, .read_at = file_read_at,
                                      .handle = source->fd};
    scan->pool = state->backlog.pool = state->digests.pool = pool_new(request->jobs);
    state->backlog.visit = intake_visit;
    state->digests.input = &state->input;
    return scan;
}

struct scan *scan_run(const struct source *source, const struct request *request)
{
    /* No report quotes OpenSSL's error texts, and they take time to load. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CRYPTO_STRINGS, NULL);
    struct scan *scan = scan_new(source, request);
    /* That many small pages cost about a fiftieth of the work on such a source. */
    uint64_t small = scan->state->input.size / 3 * 2;
    pages_prefer_small((uint32_t)(small < GIB ? small : GIB));
    bool unpacks = (request->analyses & ~ANALYSIS_BIT(ANALYSIS_CHECKS)) || request->visitor;
    if (!source->directory)
        digests_start(&scan->state->digests, request->digests);
    if (unpacks)
        unpack(scan);
    describe_artifact(scan);
    for (enum analysis analysis = 0; analysis < ANALYSIS_COUNT; analysis++)
        if ((request->analyses & ANALYSIS_BIT(analysis)) && analysis_steps(analysis)->finish)
            analysis_steps(analysis)->finish(scan);
    add_digests(scan, doc_object(scan->report, "artifact"));
    check_source(scan);
    report_close(scan->report);
    return scan;
}

void scan_free(struct scan *scan)
{
    pool_free(scan->pool);
    arena_free(&scan->arena);
    free(scan);
}

const struct digest *scan_digest(struct scan *scan, enum digest_kind kind)
{
    return scan->source->directory ? NULL : digests_get(&scan->state->digests, kind);
}
