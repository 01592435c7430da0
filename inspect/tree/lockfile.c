/* A lockfile as a target. */
#include "formats/lockfile/lockfile.h"

#include "formats/kind.h"
#include "inspect/cli/program.h"
#include "inspect/confine/worker.h"
#include "inspect/scan/examine.h"
#include "inspect/system/file.h"
#include "inspect/tree/survey.h"
#include "inspect/tree/tree.h"
#include "inspect/verify/checks.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

bool tree_is_lockfile(const struct source *source)
{
    uint8_t buffer[LOCKFILE_HEAD_SIZE];
    ssize_t size =
        source->directory || source->registry ? -1 : pread(source->fd, buffer, sizeof buffer, 0);
    if (size < 0)
        return false;
    struct bytes head = bytes_of(buffer, (size_t)size);
    return !kind_is_archive(kind_of(head)) && lockfile_recognise(bytes_str(source->name), head);
}

/* Runs in the worker, which exits next, so nothing is freed. */
static json_t *read_lockfile(void *context, struct error *error)
{
    const struct source *source = context;
    struct arena arena = {0};
    struct bytes text;
    lseek(source->fd, 0, SEEK_SET);
    if (!file_read_fd(&arena, source->fd, &text, error))
        return NULL;
    json_t *lock = lockfile_read(bytes_str(source->name), text, error);
    if (lock)
        json_object_set_new(lock, "digest",
                            digest_to_json((struct digest[]){digest_of(DIGEST_SHA256, text)}));
    return lock;
}

/* NULL for standard input and downloads. */
static const char *folder_of(struct arena *arena, const struct source *source)
{
    struct stat named, opened;
    if (stat(source->label, &named) != 0 || fstat(source->fd, &opened) != 0 ||
        named.st_dev != opened.st_dev || named.st_ino != opened.st_ino)
        return NULL;
    return dirname(arena_string(arena, bytes_str(source->label)));
}

/* The lockfile's own size and digests, and whatever checks the user asked for on it. */
static json_t *examine_itself(struct fetcher *fetcher, const struct source *source,
                              const struct options *options, struct error *error)
{
    struct request request = examine_request(options);
    bool asked = checks_are_named(options) || options->registry_keys;
    request.analyses = asked ? ANALYSIS_BIT(ANALYSIS_CHECKS) : 0;
    request.jobs = 1;
    return examine_source(fetcher, source, &request, error);
}

static json_t *read_confined(const struct source *source, const json_t *report, struct error *error)
{
    json_t *lock = worker_run(&(struct job){read_lockfile, (void *)source, {source->fd}, 1}, error);
    if (!lock || json_equal(doc_at(lock, "digest"), doc_at(report, "artifact.sha256")))
        return lock;
    json_decref(lock);
    error_set(error, "it changed while it was read");
    return NULL;
}

static void flag_shadowed(struct survey *survey, const char *name)
{
    if (survey->folder && strcmp(name, "package-lock.json") == 0 &&
        access(arena_printf(&survey->arena, "%s/npm-shrinkwrap.json", survey->folder), F_OK) == 0)
        report_finding(survey->report, &tree_rules[TREE_SHADOWED], name,
                       "npm installs from the npm-shrinkwrap.json beside it instead");
}

json_t *tree_examine_lockfile(struct fetcher *fetcher, const struct source *source,
                              const struct options *options, struct error *error)
{
    struct survey survey = {.fetcher = fetcher, .options = options};
    survey.report = examine_itself(fetcher, source, options, error);
    if (!survey.report)
        return NULL;
    json_object_set_new(survey.report, "package", json_null());

    const json_t *lock = doc_adopt(&survey.arena, read_confined(source, survey.report, error));
    survey.format = doc_text(lock, "format");
    if (survey.format) {
        survey.folder = folder_of(&survey.arena, source);
        doc_set_text(doc_object(survey.report, "artifact"), "format", survey.format);
        flag_shadowed(&survey, source->name);
        survey_run(&survey, doc_at(lock, "packages"));
        if (options->installed)
            survey_compare_installed(&survey);
    } else {
        program_fail(STATUS_UNFINISHED, "%s: %s", source->label, error->message);
        report_finding(survey.report, &tree_rules[TREE_UNREADABLE], source->name, "%s",
                       error->message);
        report_check(survey.report, "lockfile", CHECK_UNAVAILABLE, true, "it could not be read");
    }
    report_close(survey.report);
    arena_free(&survey.arena);
    return survey.report;
}
