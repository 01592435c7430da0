#include "inspect/scan/examine.h"

#include "formats/base/memory.h"
#include "formats/base/packed.h"
#include "inspect/cli/program.h"
#include "inspect/confine/worker.h"
#include "inspect/scan/analyses.h"
#include "inspect/scan/rules.h"

#include <stdlib.h>

struct request examine_request(const struct options *options)
{
    return (struct request){
        .options = options,
        .analyses = ANALYSES_ALL,
        .digests = DIGEST_BIT(DIGEST_SHA1) | DIGEST_BIT(DIGEST_SHA256) | DIGEST_BIT(DIGEST_SHA512),
        .jobs = options->jobs,
        .reading = options->reading,
    };
}

/* The cause also goes to standard error, where a user who redirects the report looks for it. */
static json_t *report_failure(const struct source *source, int rule, const struct error *cause)
{
    json_t *report = report_new(source->label);
    program_fail(STATUS_UNFINISHED, "%s: %s", source->label, cause->message);
    report_finding(report, &archive_rules[rule], NULL, "%s", cause->message);
    report_not_checked(report, "Nothing was inspected or verified.");
    report_close(report);
    return report;
}

json_t *examine_failure(const struct source *source, enum fetched fetched,
                        const struct error *cause)
{
    json_t *report = report_failure(source, ARCHIVE_UNAVAILABLE, cause);
    if (fetched == FETCHED_MISMATCH)
        report_check(report, "integrity", CHECK_MISMATCH, false, "%s", cause->message);
    return report;
}

struct examination {
    const struct source *source;
    struct request request;
    struct worker *worker;
    struct error error;
};

/* The worker exits next, so nothing is freed. */
static json_t *scan_in_worker(void *context, struct error *error)
{
    const struct examination *examination = context;
    (void)error;
    return scan_run(examination->source, &examination->request)->report;
}

static bool prepare(const struct preparation *preparation, struct request *request,
                    struct error *error)
{
    for (enum analysis analysis = 0; analysis < ANALYSIS_COUNT; analysis++) {
        const struct analysis_steps *steps = analysis_steps(analysis);
        if ((request->analyses & ANALYSIS_BIT(analysis)) && steps->prepare &&
            !steps->prepare(preparation, &request->prepared[analysis], error))
            return false;
    }
    return true;
}

struct examination *examine_start(struct fetcher *fetcher, const struct source *source,
                                  const struct request *request, struct error *error)
{
    struct arena arena = {0};
    struct examination *examination = memory_alloc(sizeof *examination);
    *examination = (struct examination){source, *request};
    if (prepare(&(struct preparation){request->options, fetcher, source, &arena},
                &examination->request, error)) {
        struct job job = {scan_in_worker, examination, {source->fd}, 1, source->directory};
        examination->worker = worker_start(&job, &examination->error);
    } else {
        free(examination);
        examination = NULL;
    }
    arena_free(&arena);
    return examination;
}

json_t *examine_finish(struct examination *examination)
{
    struct error *error = &examination->error;
    json_t *report = examination->worker ? worker_finish(examination->worker, error) : NULL;
    if (!report)
        report = report_failure(examination->source, ARCHIVE_PARSER_FAILED, error);
    if (!examination->request.sealed)
        packed_unseal_all(report);
    free(examination);
    return report;
}

json_t *examine_source(struct fetcher *fetcher, const struct source *source,
                       const struct request *request, struct error *error)
{
    struct examination *examination = examine_start(fetcher, source, request, error);
    return examination ? examine_finish(examination) : NULL;
}

json_t *examine_target(struct fetcher *fetcher, const char *target, const struct request *request,
                       struct error *error)
{
    struct source source;
    enum fetched fetched = fetch_target(fetcher, target, &source, error);
    json_t *report = fetched == FETCHED_OK ? examine_source(fetcher, &source, request, error)
                                           : examine_failure(&source, fetched, error);
    source_close(&source);
    return report;
}
