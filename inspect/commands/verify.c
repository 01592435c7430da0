#include "formats/base/doc.h"
#include "formats/base/sri.h"
#include "inspect/commands/commands.h"
#include "inspect/scan/examine.h"
#include "inspect/tree/tree.h"
#include "inspect/verify/checks.h"
#include "inspect/verify/inner.h"

/* A digest that is not named here is computed when a check finds that it needs it. */
static struct request narrowest_request(const struct options *options, const struct source *source)
{
    struct request request = examine_request(options);
    enum digest_kind kind;
    request.analyses = ANALYSIS_BIT(ANALYSIS_CHECKS);
    request.digests = options->sha256 ? DIGEST_BIT(DIGEST_SHA256) : 0;
    if (sri_strongest(bytes_str(options->integrity), &kind))
        request.digests |= DIGEST_BIT(kind);
    if (options->attestations || source->registry)
        request.analyses |= ANALYSIS_BIT(ANALYSIS_PACKAGE);
    if (!checks_are_named(options)) {
        request.analyses |= ANALYSIS_BIT(ANALYSIS_NATIVES) | ANALYSIS_BIT(ANALYSIS_LISTS);
        request.digests |= DIGEST_BIT(DIGEST_SHA256);
    }
    return request;
}

/*
 * Exit status 0 must mean that something was verified, not that nothing was tried. What an archive
 * says about itself is an answer, but not to where it came from.
 */
static void judge_origin(json_t *report)
{
    bool examined = false;
    size_t i;
    const json_t *check;
    json_array_foreach (doc_at(report, "checks"), i, check) {
        bool inner = inner_is_check(check);
        bool answered = !doc_text_is(check, "status", "unavailable");
        if (!inner && (answered || json_is_true(doc_at(check, "requested"))))
            return;
        examined |= answered;
    }
    report_check(report, "origin", CHECK_UNAVAILABLE, !examined,
                 "%s; give --sha256, --checksums or --attestations",
                 examined ? "nothing outside the archive vouches for it" : "nothing was verified");
}

static json_t *verify_archive(struct fetcher *fetcher, const struct source *source,
                              const struct options *options, struct error *error)
{
    struct request request = narrowest_request(options, source);
    json_t *report = examine_source(fetcher, source, &request, error);
    if (!report)
        return NULL;
    if (request.analyses & ANALYSIS_BIT(ANALYSIS_LISTS))
        inner_add_checks(report);
    else
        report_not_checked(report, "Bundled lists and code signatures were not checked.");
    judge_origin(report);
    return report;
}

static json_t *verify_target(struct fetcher *fetcher, const char *target,
                             const struct options *options, struct error *error)
{
    struct source source;
    json_t *report = NULL;
    enum fetched fetched = fetch_target(fetcher, target, &source, error);
    if (fetched != FETCHED_OK)
        report = examine_failure(&source, fetched, error);
    else if (tree_is_lockfile(&source))
        report = tree_examine_lockfile(fetcher, &source, options, error);
    else if (options->installed)
        error_set(error, "--installed needs a lockfile");
    else
        report = verify_archive(fetcher, &source, options, error);
    source_close(&source);
    return report;
}

enum status command_verify(const struct options *options)
{
    return command_for_each_target(options, verify_target);
}
