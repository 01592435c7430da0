#include "inspect/receipt/diff.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"

#include <stdlib.h>

enum { RULE_OPENED, RULE_UNPROVEN, RULE_PERMISSIVE, RULE_BACKEND, RULE_POLICY };

const struct rule receipt_rules[] = {
    [RULE_OPENED] = {"trial.now-allowed", SEVERITY_HIGH, "An access is newly allowed",
                     "The new trial allowed an access that the old one blocked, or a forbidden one "
                     "that the old one did not show to be allowed. Compare the two receipts' "
                     "policies, requests and backends."},
    [RULE_UNPROVEN] = {"trial.no-longer-proven", SEVERITY_MEDIUM, "A result is no longer proven",
                       "The old trial decided this test. The new one left it out or could not "
                       "decide it. Read the test's detail in the new "
                       "receipt, and repeat the trial.",
                       .incomplete = true},
    [RULE_PERMISSIVE] = {"trial.not-comparable", SEVERITY_MEDIUM, "The new trial proves nothing",
                         "The new trial was permissive or inconclusive, so an unchanged outcome "
                         "is no evidence of enforcement. Repeat it in enforcing mode.",
                         .incomplete = true},
    [RULE_BACKEND] = {"trial.backend-changed", SEVERITY_MEDIUM, "Another backend answered",
                      "The two trials observed different mechanisms. What is known about one does "
                      "not carry over to the other."},
    [RULE_POLICY] = {"trial.policy-changed", SEVERITY_LOW, "The policies differ",
                     "The trials asked for different things, so a changed outcome need not be the "
                     "SDK's doing."},
    {0},
};

static const char *const compared[] = {
    "verdict",
    "mode",
    "host.os",
    "host.kernel",
    "host.arch",
    "host.distribution",
    "host.user",
    "adapter.name",
    "adapter.sha256",
    "dependencies.sha256",
    "requested.policy",
    "requested.unexpressed",
    "discovery.status",
    "discovery.backends",
    "validation.status",
    "launch.status",
    "cleanup.status",
    "observed.backend",
    "observed.namespaces",
    "observed.seccomp",
    "observed.no_new_privs",
    "observed.capabilities",
};

static json_t *side_of(const json_t *receipt)
{
    return json_pack("{sO?sO?sO?sO?sO?sO?sO?}", "artifact", doc_at(receipt, "artifact"), "package",
                     doc_at(receipt, "package"), "host", doc_at(receipt, "host"), "adapter",
                     doc_at(receipt, "adapter"), "mode", doc_at(receipt, "mode"), "backend",
                     doc_at(receipt, "observed.backend"), "verdict", doc_at(receipt, "verdict"));
}

static bool differ(const json_t *old, const json_t *new)
{
    return old != new && !json_equal(old, new);
}

/* Objects are compared key by key, so that a change names the one setting that moved. */
static void add_changes(json_t *changes, const char *key, json_t *old, json_t *new)
{
    if (!differ(old, new))
        return;
    if (!json_is_object(old) || !json_is_object(new)) {
        json_array_append_new(changes, json_pack("{sssO?sO?}", "key", key, "old", old, "new", new));
        return;
    }
    json_t *both = json_copy(old);
    json_object_update(both, new);
    const char *name;
    json_t *value;
    json_object_foreach (both, name, value) {
        char *inner = memory_printf("%s.%s", key, name);
        add_changes(changes, inner, json_object_get(old, name), json_object_get(new, name));
        free(inner);
    }
    json_decref(both);
}

static const char *text_or(const json_t *object, const char *path, const char *otherwise)
{
    const char *text = doc_text(object, path);
    return text ? text : otherwise;
}

static void compare_test(json_t *diff, const char *id, const json_t *old, const json_t *new)
{
    const char *before = text_or(old, "outcome", "not tested");
    const char *after = text_or(new, "outcome", "not tested");
    if (strcmp(before, after) == 0)
        return;
    json_array_append_new(doc_array(diff, "tests"),
                          json_pack("{sssO?sO?sO?}", "id", id, "expected",
                                    doc_at(new ? new : old, "expected"), "old",
                                    doc_at(old, "outcome"), "new", doc_at(new, "outcome")));
    bool was_blocked = strcmp(before, "blocked") == 0;
    if (strcmp(after, "allowed") == 0) {
        if (was_blocked || doc_text_is(new, "expected", "deny"))
            report_finding(diff, &receipt_rules[RULE_OPENED], id, "was %s, and is now allowed",
                           before);
    } else if (strcmp(after, "blocked") != 0 && (was_blocked || strcmp(before, "allowed") == 0)) {
        report_finding(diff, &receipt_rules[RULE_UNPROVEN], id, "was %s, and is now %s", before,
                       after);
    }
}

static json_t *tests_by_id(const json_t *receipt)
{
    json_t *by_id = json_object();
    size_t i;
    json_t *test;
    json_array_foreach (doc_at(receipt, "tests"), i, test)
        if (doc_text(test, "id"))
            json_object_set(by_id, doc_text(test, "id"), test);
    return by_id;
}

static void compare_tests(json_t *diff, const json_t *old, const json_t *new)
{
    json_t *before = tests_by_id(old);
    json_t *after = tests_by_id(new);
    const char *id;
    json_t *test;
    json_object_foreach (after, id, test)
        compare_test(diff, id, json_object_get(before, id), test);
    json_object_foreach (before, id, test)
        if (!json_object_get(after, id))
            compare_test(diff, id, test, NULL);
    json_decref(before);
    json_decref(after);
}

json_t *receipt_diff(const json_t *old, const json_t *new)
{
    json_t *diff =
        json_pack("{sssbsosos[]s[]s[]}", "schema", SCHEMA_RECEIPT_DIFF, "complete", true, "old",
                  side_of(old), "new", side_of(new), "tests", "changes", "findings");
    compare_tests(diff, old, new);
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        add_changes(doc_array(diff, "changes"), compared[i], doc_at(old, compared[i]),
                    doc_at(new, compared[i]));

    /* Two SDKs' requests have nothing in common to compare. */
    if (!differ(doc_at(old, "adapter.name"), doc_at(new, "adapter.name")))
        add_changes(doc_array(diff, "changes"), "requested.request",
                    doc_at(old, "requested.request"), doc_at(new, "requested.request"));

    if (!doc_text_is(new, "verdict", "contained") && !doc_text_is(new, "verdict", "leaked"))
        report_finding(diff, &receipt_rules[RULE_PERMISSIVE], NULL, "its verdict is %s",
                       text_or(new, "verdict", "missing"));
    if (differ(doc_at(old, "observed.backend"), doc_at(new, "observed.backend")))
        report_finding(diff, &receipt_rules[RULE_BACKEND], NULL, "was %s, and is now %s",
                       text_or(old, "observed.backend", "unknown"),
                       text_or(new, "observed.backend", "unknown"));
    if (differ(doc_at(old, "requested.policy"), doc_at(new, "requested.policy")))
        report_finding(diff, &receipt_rules[RULE_POLICY], NULL,
                       "the trials were run under different policies");
    report_close(diff);
    return diff;
}
