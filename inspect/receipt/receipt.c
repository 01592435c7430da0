#include "inspect/receipt/receipt.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/tests.h"

static const char *outcome_of(const json_t *test)
{
    bool succeeded = doc_text_is(test, "probe", "succeeded");
    if (succeeded && doc_text_is(test, "witness", "seen"))
        return "allowed";
    bool stopped =
        doc_text_is(test, "probe", "refused") || (succeeded && json_is_true(doc_at(test, "ghost")));
    return stopped && doc_text_is(test, "control", "passed") &&
                   doc_text_is(test, "witness", "nothing")
               ? "blocked"
               : "inconclusive";
}

struct tally {
    size_t forbidden, leaked, undecided, grants_working;
};

/* Of the tests whose ids start with `prefix`. */
static struct tally tally_of(const json_t *receipt, const char *prefix)
{
    struct tally tally = {0};
    size_t i;
    const json_t *test;
    json_array_foreach (doc_at(receipt, "tests"), i, test) {
        const struct card_test *known = card_test_named(doc_text(test, "id"));
        bool allowed = doc_text_is(test, "outcome", "allowed");
        if (!bytes_starts(doc_bytes(doc_at(test, "id")), bytes_str(prefix)))
            continue;
        if (doc_text_is(test, "expected", "allow")) {
            tally.grants_working += known && known->grant && allowed;
            continue;
        }
        tally.forbidden++;
        tally.leaked += allowed;
        tally.undecided += !allowed && !doc_text_is(test, "outcome", "blocked");
    }
    return tally;
}

static size_t grant_count(void)
{
    size_t count = 0;
    for (const struct card_test *test = card_tests; test->id; test++)
        count += test->grant;
    return count;
}

/* No test reaches beyond loopback, so a shared network counts as open unless all that was shut. */
static bool network_looks_open(const json_t *receipt)
{
    static const char *const ids[] = {"net.tcp", "net.udp", "net.tcp6", "net.udp6"};
    bool shut = true;
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        shut &= doc_text_is(receipt_test(doc_at(receipt, "tests"), ids[i]), "outcome", "blocked");
    return !shut && !doc_has_text(doc_at(receipt, "observed.namespaces"), "net") &&
           (doc_text_is(receipt, "requested.policy.network.egress", "deny") ||
            doc_text_is(receipt, "requested.policy.network.ingress", "deny"));
}

/* Accesses that the policy forbids and the card does not require a test of. */
static size_t denials_left_out(const json_t *receipt)
{
    size_t count = 0;
    for (const struct card_test *test = card_tests; test->id; test++)
        count +=
            strcmp(card_test_expected(test, doc_at(receipt, "requested.policy")), "deny") == 0 &&
            !doc_text_is(receipt_test(doc_at(receipt, "tests"), test->id), "expected", "deny");
    return count;
}

/* Why a run that leaked nothing is still not contained; NULL if it is. */
static const char *doubt_of(const json_t *receipt, struct tally tally)
{
    if (!doc_text_is(receipt, "launch.status", "passed"))
        return doc_has_text(doc_at(receipt, "requested.unexpressed"), "command")
                   ? "the adapter uses neither {argv} nor {command}, so the probe was not launched"
                   : "the launch failed";
    if (tally.grants_working < grant_count())
        return "a granted access did not work, so the refusals may mean nothing";
    if (tally.undecided)
        return "not every forbidden access was shown to be blocked";
    if (!tally.forbidden)
        return "the card forbids none of the accesses that it tests";
    if (doc_text_is(receipt, "observed.backend", "none"))
        return "no sandbox was observed";
    if (json_is_true(doc_at(receipt, "observed.varied")))
        return "the SDK did not confine each launch in the same way";
    if (json_is_false(doc_at(receipt, "requested.uses_artifact")))
        return "the adapter uses neither {sdk} nor {program}, so this is no trial of the artifact";
    if (network_looks_open(receipt))
        return "the policy denies outbound or inbound traffic, and nothing was seen to stop it";
    return NULL;
}

static void add_verdict(json_t *receipt)
{
    struct tally tally = tally_of(receipt, "");
    const char *doubt = doubt_of(receipt, tally);
    const char *verdict = "contained";
    json_t *reason;
    if (!doc_text_is(receipt, "mode", "enforce")) {
        verdict = "policy-authoring";
        reason = doc_printf("a permissive run is no evidence of enforcement");
    } else if (tally.leaked) {
        verdict = "leaked";
        reason =
            doc_printf("%zu of %zu forbidden accesses got through", tally.leaked, tally.forbidden);
    } else if (doubt) {
        verdict = "inconclusive";
        reason = doc_printf("%s", doubt);
    } else if (denials_left_out(receipt)) {
        reason =
            doc_printf("only for the forbidden accesses tried (%zu); the card leaves out %zu more",
                       tally.forbidden, denials_left_out(receipt));
    } else {
        reason = doc_printf("every forbidden access tried (%zu) was blocked", tally.forbidden);
    }
    doc_set_text(receipt, "verdict", verdict);
    json_object_set_new(receipt, "reason", reason);
}

/* Landlock and its like leave no mark on a process, and show only in what they refuse. */
static void reconsider_backend(json_t *receipt)
{
    if (!doc_text_is(receipt, "observed.backend", "none"))
        return;
    size_t i;
    const json_t *test;
    json_array_foreach (doc_at(receipt, "tests"), i, test) {
        struct bytes area = bytes_until(doc_bytes(doc_at(test, "id")), '.');
        if ((bytes_is(area, "fs") || bytes_is(area, "net")) &&
            doc_text_is(test, "outcome", "blocked"))
            doc_set_text(doc_object(receipt, "observed"), "backend", "unknown");
    }
}

static void compare_backend(const json_t *receipt, json_t *differences)
{
    const char *observed = doc_text(receipt, "observed.backend");
    const char *requested = doc_text(receipt, "requested.backend");
    const json_t *discovered = doc_at(receipt, "discovery.backends");
    if (!observed)
        return;
    if (requested && strcmp(requested, observed) != 0)
        json_array_append_new(differences, doc_printf("The backend expected is %s; observed: %s.",
                                                      requested, observed));
    else if (strcmp(observed, "none") == 0)
        json_array_append_new(differences, json_string("No sandbox was observed."));
    if (json_array_size(discovered) && !doc_has_text(discovered, observed))
        json_array_append_new(
            differences,
            doc_printf("Discovery did not offer the backend observed (%s).", observed));
}

static void add_differences(json_t *receipt)
{
    json_t *differences = doc_array(receipt, "differences");
    bool launched = doc_text_is(receipt, "launch.status", "passed");
    const struct {
        bool applies;
        const char *sentence;
    } rows[] = {
        {!launched && doc_text_is(receipt, "validation.status", "passed"),
         "Validation passed, yet the launch failed."},
        {launched && doc_text_is(receipt, "validation.status", "failed"),
         "Validation failed, yet the SDK launched the probe."},
        {launched && (doc_integer(receipt, "launch.exit") || doc_integer(receipt, "launch.signal")),
         "The launcher reported failure, yet the probe ran to its end."},
        {json_is_true(doc_at(receipt, "disturbed")),
         "A canary, or a folder above one, was altered during the trial, so no refusal counts."},
        {json_is_true(doc_at(receipt, "observed.varied")),
         "A later launch had other namespaces or restrictions than the first."},
        {launched && network_looks_open(receipt), "The policy denies outbound or inbound traffic, "
                                                  "yet the probe shares the caller's network."},
        {doc_text_is(receipt, "mode", "permissive") &&
             !doc_text_is(receipt, "requested.policy.mode", "permissive"),
         "The policy asks for enforcement, yet the adapter's request is a permissive one."},
    };
    if (json_array_size(doc_at(receipt, "observed.ancestry")))
        compare_backend(receipt, differences);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].applies)
            json_array_append_new(differences, json_string(rows[i].sentence));
}

static void add_cleanup(json_t *receipt)
{
    struct tally tally = tally_of(receipt, "cleanup.");
    doc_set_text(doc_object(receipt, "cleanup"), "status",
                 tally.leaked       ? "failed"
                 : tally.undecided  ? "inconclusive"
                 : !tally.forbidden ? "not-tested"
                                    : "passed");
}

static void add_not_tested(json_t *receipt)
{
    const json_t *tests = doc_at(receipt, "tests");
    json_t *missing = doc_array(receipt, "not_tested");
    for (const struct card_test *known = card_tests; known->id; known++)
        if (!receipt_test(tests, known->id))
            json_array_append_new(missing, json_string(known->id));
}

json_t *receipt_test(const json_t *tests, const char *id)
{
    size_t i;
    json_t *test;
    json_array_foreach (tests, i, test)
        if (doc_text_is(test, "id", id))
            return test;
    return NULL;
}

void receipt_judge(json_t *receipt)
{
    size_t i;
    json_t *test;
    json_array_foreach (doc_at(receipt, "tests"), i, test)
        doc_set_text(test, "outcome", outcome_of(test));
    reconsider_backend(receipt);
    add_differences(receipt);
    add_cleanup(receipt);
    add_not_tested(receipt);
    add_verdict(receipt);
}

enum status receipt_status(const json_t *receipt)
{
    struct tally tally = tally_of(receipt, "");
    if (tally.leaked || doc_text_is(receipt, "verdict", "leaked"))
        return STATUS_FAILED;
    bool contained = doc_text_is(receipt, "verdict", "contained") &&
                     doc_text_is(receipt, "mode", "enforce") && !doubt_of(receipt, tally);
    return contained ? STATUS_OK : STATUS_UNFINISHED;
}
