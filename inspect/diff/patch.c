/*
 * Texts are picked out by the digests that the reports give. So a hard link or an overwritten entry
 * needs no care, and a source that changed since its report cannot slip other bytes in.
 */
#include "inspect/diff/patch.h"

#include "formats/base/limits.h"
#include "formats/patch/unified.h"
#include "inspect/confine/worker.h"
#include "inspect/diff/sections.h"
#include "inspect/scan/examine.h"

#include <stdatomic.h>
#include <sys/stat.h>

struct text {
    atomic_bool claimed;
    struct bytes content;
};

struct patching {
    struct patch_side sides[2];
    const struct options *options;
    struct arena arena;
    LIST_OF(struct pair) files;
    struct map texts; /* by SHA-256 in hex */
    uint64_t size;
};

static bool is_text(const json_t *file)
{
    return !file || doc_text_is(file, "kind", kind_name(KIND_TEXT)) ||
           doc_text_is(file, "kind", kind_name(KIND_SCRIPT)) ||
           doc_text_is(file, "kind", kind_name(KIND_EMPTY));
}

static bool same_bytes(const struct pair *pair)
{
    return json_equal(doc_at(pair->before, "sha256"), doc_at(pair->after, "sha256"));
}

static void want(struct patching *patching, const json_t *file)
{
    if (!doc_integer(file, "size"))
        return;
    void **slot = map_slot(&patching->arena, &patching->texts, delta_field(file, "sha256"));
    if (!*slot)
        *slot = ARENA_NEW(&patching->arena, struct text);
    patching->size += (uint64_t)doc_integer(file, "size");
}

/* The pairs by path, with the two halves of each move joined. */
static struct pairs pair_files(struct patching *patching, const json_t *diff)
{
    struct pairs pairs = delta_pairs(&patching->arena, doc_at(patching->sides[0].report, "files"),
                                     doc_at(patching->sides[1].report, "files"), DELTA_BY("path"));
    struct map by_path = {0};
    for (size_t i = 0; i < pairs.count; i++)
        *map_slot(&patching->arena, &by_path, pairs.items[i].key) = &pairs.items[i];
    size_t i;
    const json_t *move;
    json_array_foreach (doc_at(diff, "files.moved"), i, move) {
        struct pair *from = map_get(&by_path, delta_field(move, "from"));
        struct pair *to = map_get(&by_path, delta_field(move, "to"));
        to->before = from->before;
        from->before = NULL;
    }
    return pairs;
}

static void plan(struct patching *patching, json_t *diff)
{
    json_t *omitted = doc_array(diff, "patch_omitted");
    struct pairs pairs = pair_files(patching, diff);
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        if (!pair->before && !pair->after)
            continue;
        if (!same_bytes(pair)) {
            if (!is_text(pair->before) || !is_text(pair->after)) {
                delta_collect(omitted, pair->before, "path");
                delta_collect(omitted, pair->after, "path");
                continue;
            }
            want(patching, pair->before);
            want(patching, pair->after);
        }
        *LIST_PUSH(&patching->arena, &patching->files) = *pair;
    }
    delta_collect(omitted, diff, "files.links.name");
    doc_sort_unique(omitted);
}

static void keep_if_wanted(struct visit *visit, void *context)
{
    const struct patching *patching = context;
    struct digest_hex digest = digest_to_hex(&visit->member->sha256);
    struct text *text = map_get(&patching->texts, bytes_str(digest.text));
    if (text && visit->data.size <= UINT32_MAX && !atomic_exchange(&text->claimed, true))
        text->content = arena_copy(visit->arena, visit->data);
}

static bool load(const struct patching *patching, const json_t *file, bool with_text,
                 struct unified_file *loaded, struct error *error)
{
    *loaded = (struct unified_file){doc_text(file, "path"), doc_integer(file, "mode") & S_IXUSR};
    if (!with_text || !doc_integer(file, "size"))
        return true;
    const struct text *text = map_get(&patching->texts, delta_field(file, "sha256"));
    loaded->text = text->content;
    return loaded->text.size || error_set(error, "'%s' could not be read again", loaded->path);
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(((const struct pair *)a)->key, ((const struct pair *)b)->key);
}

static void read_side(void *context, size_t side, struct arena *arena)
{
    struct patching *patching = context;
    struct request *request = ARENA_NEW(arena, struct request);
    *request = examine_request(patching->options);
    request->analyses = request->digests = 0;
    request->jobs = (request->jobs + 1) / 2;
    request->shallow = true;
    request->visitor = keep_if_wanted;
    request->context = patching;
    scan_run(patching->sides[side].source, request);
}

/* The worker exits next, so the scans are not freed. */
static json_t *write_in_worker(void *context, struct error *error)
{
    struct patching *patching = context;
    if (patching->size)
        pool_for_each(pool_new(patching->options->jobs), 2, SIZE_MAX / 2, read_side, patching);

    struct buffer out = {0};
    bool loaded = true;
    LIST_SORT(&patching->files, compare_keys);
    for (size_t i = 0; loaded && i < patching->files.count; i++) {
        const struct pair *pair = &patching->files.items[i];
        struct unified_file before;
        struct unified_file after;
        loaded = load(patching, pair->before, !same_bytes(pair), &before, error) &&
                 load(patching, pair->after, !same_bytes(pair), &after, error);
        if (loaded)
            unified_write(&out, &before, &after);
    }
    json_t *patch = loaded ? json_stringn_nocheck(buffer_string(&out), out.size) : NULL;
    buffer_free(&out);
    return patch;
}

void patch_add(json_t *diff, struct patch_side before, struct patch_side after,
               const struct options *options)
{
    if (!doc_at(diff, "files"))
        return; /* and the diff says why */
    struct patching patching = {{before, after}, options};
    plan(&patching, diff);
    struct job job = {write_in_worker,
                      &patching,
                      {before.source->fd, after.source->fd},
                      2,
                      before.source->directory || after.source->directory};
    struct error error;
    json_t *patch =
        limit_allows(LIMIT_PATCH, patching.size, &error) ? worker_run(&job, &error) : NULL;
    if (patch) {
        json_object_set_new(diff, "patch", patch);
    } else {
        report_finding(diff, &diff_rules[DIFF_NOT_COMPARED], NULL, "no patch: %s", error.message);
        report_close(diff);
    }
    arena_free(&patching.arena);
}

void patch_print(struct buffer *out, const json_t *diff)
{
    size_t i;
    const json_t *path;
    json_array_foreach (doc_at(diff, "patch_omitted"), i, path) {
        buffer_add_text(out, "# Differs, but is not text: ");
        unified_path(out, "", json_string_value(path));
        buffer_add_byte(out, '\n');
    }
    buffer_add(out, delta_field(diff, "patch"));
}
