#include "inspect/verify/inner.h"

#include "formats/base/doc.h"
#include "inspect/model/report.h"

#define LISTS_ID "bundled-lists"
#define SIGNATURES_ID "code-signatures"

static void check_lists(json_t *report)
{
    const char *id = LISTS_ID;
    size_t matched = 0;
    size_t mismatched = 0;
    size_t i;
    const json_t *list;
    json_array_foreach (doc_at(report, "lists"), i, list) {
        if (json_is_false(doc_at(list, "secondhand"))) {
            matched += (size_t)doc_integer(list, "matched");
            mismatched += json_array_size(doc_at(list, "mismatched"));
        }
    }
    if (mismatched)
        report_check(report, id, CHECK_MISMATCH, false,
                     "%zu of %zu entries differ from the shipped files", mismatched,
                     mismatched + matched);
    else if (!json_is_true(doc_at(report, "complete")))
        report_check(report, id, CHECK_UNAVAILABLE, false, "not everything could be read");
    else if (matched)
        report_check(report, id, CHECK_VERIFIED, false,
                     "every shipped file that is listed matches");
    else
        report_check(report, id, CHECK_UNAVAILABLE, false, "no bundled list names a shipped file");
}

static void check_signatures(json_t *report)
{
    const char *id = SIGNATURES_ID;
    size_t valid = 0;
    size_t trusted = 0;
    size_t broken = 0;
    size_t i;
    const json_t *native;
    json_array_foreach (doc_at(report, "natives"), i, native) {
        bool vouched = doc_has_text(doc_at(native, "vouched_by"), "signature");
        valid += vouched;
        trusted += vouched && doc_text_is(native, "signature.trust", "trusted");
        broken += doc_text_is(native, "signature.digest", "mismatch") ||
                  doc_text_is(native, "signature.signature", "invalid");
    }
    size_t all = json_array_size(doc_at(report, "natives"));
    if (broken)
        report_check(report, id, CHECK_MISMATCH, false, "broken on %zu of %zu binaries", broken,
                     all);
    else if (trusted)
        report_check(report, id, CHECK_VERIFIED, false,
                     "intact on %zu of %zu binaries; %zu from a trusted signer", valid, all,
                     trusted);
    else if (valid)
        report_check(report, id, CHECK_UNAVAILABLE, false,
                     "intact on %zu of %zu binaries, but no signer is trusted (--trust)", valid,
                     all);
    else
        report_check(report, id, CHECK_UNAVAILABLE, false, "no binary has one that names a signer");
}

void inner_add_checks(json_t *report)
{
    check_lists(report);
    check_signatures(report);
}

bool inner_is_check(const json_t *check)
{
    return doc_text_is(check, "id", LISTS_ID) || doc_text_is(check, "id", SIGNATURES_ID);
}
