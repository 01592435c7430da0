#include "formats/base/doc.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/confine/worker.h"
#include "inspect/scan/examine.h"

struct showing {
    const struct options *options;
    const struct source *source;
    struct bytes path;
};

static void keep_if_wanted(struct visit *visit, void *context)
{
    const struct showing *showing = context;
    if (bytes_is(showing->path, visit->member->path))
        visit->member->facts[ANALYSIS_COUNT] = arena_string(visit->arena, visit->data);
}

/* A hard link has no visit of its own, but a member with its digest has. */
static const struct member *visited_twin(const struct scan *scan, const struct member *member)
{
    for (size_t i = 0; i < scan->members.count; i++) {
        const struct member *other = scan->members.items[i];
        if (other->visited && digest_equal(&other->sha256, &member->sha256))
            return other;
    }
    return NULL;
}

static void explain_absence(const struct scan *scan, struct bytes path, struct error *error)
{
    struct bytes name = bytes_after_last(path, '/');
    error_set(error, "no file '%.*s'", BYTES_ARG(path));
    for (size_t i = 0; i < scan->links.count; i++)
        if (bytes_is(path, scan->links.items[i].path)) {
            error_set(error, "'%.*s' is a link to '%s'", BYTES_ARG(path),
                      scan->links.items[i].target);
            return;
        }
    for (size_t i = 0; i < scan->members.count; i++) {
        const char *other = scan->members.items[i]->path;
        if (bytes_equal(bytes_after_last(bytes_str(other), '/'), name)) {
            error_set(error, "no file '%.*s', but there is '%s'", BYTES_ARG(path), other);
            return;
        }
    }
}

/* The report, with the member's bytes under "content", or why not under "absent". */
static json_t *find_in_worker(void *context, struct error *error)
{
    struct showing *showing = context;
    struct request request = examine_request(showing->options);
    request.analyses = request.digests = 0;
    request.shallow = !bytes_contains(showing->path, BYTES("!/"));
    request.visitor = keep_if_wanted;
    request.context = showing;

    struct scan *scan = scan_run(showing->source, &request);
    const struct member *member = scan_member(scan, showing->path);
    const struct member *twin = member && !member->visited ? visited_twin(scan, member) : NULL;
    if (twin) {
        showing->path = bytes_str(twin->path);
        member = scan_member(scan_run(showing->source, &request), showing->path);
    }
    if (member && member->facts[ANALYSIS_COUNT]) {
        json_object_set_new(scan->report, "content",
                            json_stringn_nocheck(member->facts[ANALYSIS_COUNT], member->size));
    } else {
        if (member)
            error_set(error, "'%s' could not be read", member->path);
        else
            explain_absence(scan, showing->path, error);
        doc_set_text(scan->report, "absent", error->message);
    }
    return scan->report;
}

/* If the archive is damaged or ambiguous, another entry may be the one that an install keeps. */
static enum status warn(const struct source *source, const json_t *report)
{
    enum status status = report_status(report, SEVERITY_HIGH);
    size_t i;
    const json_t *finding;
    json_array_foreach (doc_at(report, "findings"), i, finding) {
        const struct rule *rule = rule_named(doc_text(finding, "rule"));
        if (rule && (rule->incomplete || rule->severity == SEVERITY_HIGH)) {
            const char *path = doc_text(finding, "path");
            return program_fail(status, "%s: %s%s%s", source->label, path ? path : "",
                                path ? ": " : "", json_string_value(doc_at(finding, "message")));
        }
    }
    return status;
}

static enum status show(struct showing *showing)
{
    const struct source *source = showing->source;
    struct error error;
    json_t *report = worker_run(
        &(struct job){find_in_worker, showing, {source->fd}, 1, source->directory}, &error);
    if (!report)
        return program_fail(STATUS_UNFINISHED, "%s: %s", source->label, error.message);
    const json_t *content = doc_at(report, "content");
    enum status status = content ? command_write_foreign(showing->options, doc_bytes(content))
                                 : program_fail(STATUS_UNFINISHED, "%s: %s", source->label,
                                                json_string_value(doc_at(report, "absent")));
    status = status_worst(status, warn(source, report));
    json_decref(report);
    return status;
}

enum status command_show(const struct options *options)
{
    struct fetcher *fetcher = fetcher_new(options);
    struct source source;
    struct error error;
    struct bytes path = bytes_str(options->operands[1]);
    bytes_consume(&path, BYTES("./"));
    enum fetched fetched = fetch_target(fetcher, options->operands[0], &source, &error);
    enum status status =
        fetched == FETCHED_OK
            ? show(&(struct showing){options, &source, path})
            : program_fail(fetched == FETCHED_MISMATCH ? STATUS_FAILED : STATUS_UNFINISHED,
                           "%s: %s", source.label, error.message);
    source_close(&source);
    fetcher_free(fetcher);
    return status;
}
