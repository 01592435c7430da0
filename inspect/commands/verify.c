#include "formats/base/doc.h"
#include "formats/base/sri.h"
#include "inspect/commands/commands.h"
#include "inspect/scan/examine.h"
#include "inspect/tree/tree.h"
#include "inspect/verify/inner.h"

static bool names_a_check(const struct options *options)
{
    return options->sha256 || options->integrity || options->checksums || options->attestations ||
           options->repository;
}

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
    if (!names_a_check(options)) {
        request.analyses |= ANALYSIS_BIT(ANALYSIS_NATIVES) | ANALYSIS_BIT(ANALYSIS_LISTS);
        request.digests |= DIGEST_BIT(DIGEST_SHA256);
    }
    return request;
}

/* Exit status 0 must mean that something was verified, not that nothing was tried. */
static void demand_an_answer(json_t *report)
{
    size_t i;
    const json_t *check;
    json_array_foreach (doc_at(report, "checks"), i, check)
        if (!doc_text_is(check, "status", "unavailable") ||
            json_is_true(doc_at(check, "requested")))
            return;
    report_check(report, "origin", CHECK_UNAVAILABLE, true,
                 "nothing was verified; give --sha256, --checksums or --attestations");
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
    demand_an_answer(report);
    return report;
}

static json_t *verify_target(struct fetcher *fetcher, const char *target,
                             const struct options *options, struct error *error)
{
    struct source source;
    json_t *report = NULL;
    enum fetched fetched = fetch_target(fetcher, target, &source, error);
    /* An option that names a check is about the file itself, even if that is a lockfile. */
    if (fetched != FETCHED_OK)
        report = examine_failure(&source, fetched, error);
    else if (!names_a_check(options) && tree_is_lockfile(&source))
        report = tree_examine_lockfile(fetcher, &source, options, error);
    else if (options->installed)
        error_set(error, "--installed needs a lockfile, and no digest or attestation option");
    else
        report = verify_archive(fetcher, &source, options, error);
    source_close(&source);
    return report;
}

enum status command_verify(const struct options *options)
{
    return command_for_each_target(options, verify_target);
}
