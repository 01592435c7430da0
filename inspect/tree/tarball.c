#include "inspect/tree/tarball.h"

#include "formats/base/doc.h"
#include "formats/base/text.h"
#include "inspect/scan/scan.h"

struct errand {
    const struct source *source;
    const struct options *options;
};

/* npm looks this far into a command for the end of its first line. */
enum { SHEBANG_SIZE = 2048 };

/* Keeps the digest that a script would have after npm has made "#!...\r\n" end in "\n". */
static void digest_repaired(struct visit *visit, void *context)
{
    (void)context;
    struct bytes line = bytes_until(bytes_first(visit->data, SHEBANG_SIZE), '\n');
    if (!bytes_starts(line, BYTES("#!")) || !bytes_ends(line, BYTES("\r")) ||
        line.size == SHEBANG_SIZE || line.size == visit->data.size)
        return;
    /* npm does it on decoded text, which also replaces ill-formed UTF-8. */
    struct buffer repaired = {0};
    text_repair(&repaired, bytes_first(line, line.size - 1));
    text_repair(&repaired, bytes_from(visit->data, line.size));
    struct digest *digest = ARENA_NEW(visit->arena, struct digest);
    *digest = digest_of(DIGEST_SHA256, buffer_bytes(&repaired));
    visit->member->facts[ANALYSIS_COUNT] = digest;
    buffer_free(&repaired);
}

static void add_rewritten(struct scan *scan, json_t *result, const json_t *package)
{
    const char *folder = doc_text(package, "path");
    const char *name;
    json_t *target;
    json_object_foreach (doc_at(package, "bins"), name, target) {
        const char *path = arena_printf(&scan->arena, "%s%s%s", folder ? folder : "",
                                        folder ? "/" : "", json_string_value(target));
        const struct member *member = scan_member(scan, bytes_str(path));
        if (member && member->facts[ANALYSIS_COUNT])
            json_object_set_new(doc_object(result, "rewritten"), path,
                                digest_to_json(member->facts[ANALYSIS_COUNT]));
    }
}

static void add_files(struct scan *scan, json_t *result)
{
    json_t *files = doc_object(result, "files");
    for (size_t i = 0; i < scan->members.count; i++)
        if (!scan->members.items[i]->depth)
            json_object_set_new_nocheck(files, scan->members.items[i]->path,
                                        digest_to_json(&scan->members.items[i]->sha256));
    const json_t *bundled = doc_at(scan->report, "package.bundled");
    add_rewritten(scan, result, doc_at(scan->report, "package"));
    for (size_t i = 0; i < json_array_size(bundled); i++)
        add_rewritten(scan, result, json_array_get(bundled, i));
}

static void add_natives(const struct scan *scan, json_t *result)
{
    json_t *natives = doc_array(result, "natives");
    uint64_t size = 0;
    for (size_t i = 0; i < scan->members.count; i++) {
        const struct member *member = scan->members.items[i];
        size += member->depth ? 0 : member->size;
        if (kind_is_native(member->kind))
            json_array_append_new(natives, json_pack("{ss ss so}", "path", member->path, "format",
                                                     kind_name(member->kind), "sha256",
                                                     digest_to_json(&member->sha256)));
    }
    doc_set_integer(result, "size", size);
}

static json_t *pick(const json_t *object, const char *const *keys)
{
    json_t *picked = json_object();
    for (; *keys; keys++)
        json_object_set(picked, *keys, json_object_get(object, *keys));
    return picked;
}

/* The worker exits next, so nothing is freed. */
static json_t *read_tarball(void *context, struct error *error)
{
    static const char *const of_report[] = {"complete", "findings", NULL};
    static const char *const of_package[] = {"name",       "version",         "license",
                                             "bins",       "install_scripts", "bundled",
                                             "shrinkwrap", "implicit_build",  NULL};
    const struct errand *errand = context;
    bool inspects = errand->options->command == COMMAND_INSPECT;
    (void)error;
    struct request request = {
        .options = errand->options,
        .analyses = ANALYSIS_BIT(ANALYSIS_PACKAGE),
        .jobs = 1,
        .reading = READING_NPM,
        .shallow = !inspects,
        .visitor = errand->options->installed ? digest_repaired : NULL,
    };
    struct scan *scan = scan_run(errand->source, &request);
    json_t *result = pick(scan->report, of_report);
    if (scan->manifest)
        json_object_set_new(result, "package", pick(doc_at(scan->report, "package"), of_package));
    if (inspects)
        add_natives(scan, result);
    if (errand->options->installed)
        add_files(scan, result);
    return result;
}

struct worker *tarball_start(const struct source *source, const struct options *options,
                             struct error *error)
{
    struct errand errand = {source, options};
    return worker_start(&(struct job){read_tarball, &errand, {source->fd}, 1}, error);
}
