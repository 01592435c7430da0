#include "inspect/verify/checks.h"

#include "formats/base/doc.h"
#include "inspect/verify/rules.h"

bool checks_are_named(const struct options *options)
{
    return options->sha256 || options->integrity || options->checksums || options->attestations ||
           options->repository;
}

json_t *checks_add_failure(struct scan *scan, const char *id, bool requested, int rule,
                           const struct judgement *judgement)
{
    bool broken = judgement->standing == STANDING_BROKEN;
    json_t *check = report_check(scan->report, id, broken ? CHECK_MISMATCH : CHECK_UNAVAILABLE,
                                 requested, "%s", judgement->reason.message);
    doc_set_text(check, "step", judgement->step);
    if (broken)
        report_finding(scan->report, &verify_rules[rule], NULL, "%s: %s", id,
                       judgement->reason.message);
    return check;
}

static void note_weakness(struct scan *scan)
{
    bool weak = false;
    size_t i;
    const json_t *check;
    json_array_foreach (doc_at(scan->report, "checks"), i, check) {
        if (!doc_text_is(check, "status", "verified") || !doc_at(check, "weak"))
            continue;
        if (json_is_false(doc_at(check, "weak")))
            return;
        weak = true;
    }
    if (weak)
        report_finding(scan->report, &verify_rules[VERIFY_WEAK_DIGEST], NULL,
                       "the archive matches a SHA-1, which is weak, and no stronger digest");
}

static void finish(struct scan *scan)
{
    const struct demands *demands = scan->request->prepared[ANALYSIS_CHECKS];
    const struct options *options = scan->request->options;
    checks_digests(scan, demands);
    if (options->checksums)
        checks_checksum_file(scan, demands);
    if (scan->source->registry || (options->registry_keys && !options->attestations))
        checks_registry_signature(scan, demands);
    if (scan->source->registry || options->attestations || options->repository)
        checks_provenance(scan, demands);
    note_weakness(scan);

    if (!scan->source->registry)
        report_not_checked(scan->report, "%s not checked: the target is not from a registry.",
                           options->attestations ? "A registry signature was"
                                                 : "Registry signature and provenance were");
}

const struct analysis_steps checks_analysis = {.prepare = demands_prepare, .finish = finish};
