#include "inspect/card/card.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/adapter.h"
#include "inspect/card/policy.h"
#include "inspect/card/tests.h"
#include "inspect/model/report.h"

/* The mechanisms that could be a host's whole backend. */
static const struct {
    const char *host, *mechanism;
} backends[] = {
    {"linux", "bubblewrap"},     {"linux", "lxc"},      {"linux", "firejail"},
    {"linux", "nsjail"},         {"macos", "seatbelt"}, {"windows", "processcontainer"},
    {"windows", "appcontainer"},
};

static const char *only_mechanism(const json_t *report, const char *host)
{
    const char *found = NULL;
    size_t count = 0;
    size_t i;
    const json_t *mechanism;
    json_array_foreach (doc_at(report, "mechanisms"), i, mechanism) {
        for (size_t k = 0; k < COUNT_OF(backends); k++) {
            if (strcmp(backends[k].host, host) == 0 &&
                doc_text_is(mechanism, "name", backends[k].mechanism)) {
                found = backends[k].mechanism;
                count++;
            }
        }
    }
    return count == 1 ? found : NULL;
}

static json_t *backend_of(const json_t *report, const json_t *adapter, const char *host)
{
    const char *documented = doc_text(doc_at(adapter, "backends"), host);
    const char *name = documented ? documented : only_mechanism(report, host);
    const char *basis = documented ? "documented" : name ? "inspection" : "unknown";
    return json_pack("{ss?sssb}", "name", name, "basis", basis, "probed", false);
}

/* `shown` is what the card says of the adapter: its name, or all of it. */
static json_t *draft(const json_t *report, const struct card_choices *choices,
                     const json_t *adapter, json_t *shown)
{
    static const char *const readings[] = {[READING_NPM] = "npm", [READING_ARCHIVE] = "archive"};
    const json_t *artifact = doc_at(report, "artifact");
    const json_t *package = doc_at(report, "package");
    json_t *card = json_pack("{sssb}", "schema", SCHEMA_CARD, "executed", false);
    json_object_set_new(card, "artifact",
                        json_pack("{sO?sO?sO?ss*}", "source", doc_at(artifact, "source"), "sha256",
                                  doc_at(artifact, "sha256"), "size", doc_at(artifact, "size"),
                                  "as", readings[choices->reading]));
    json_object_set_new(card, "package",
                        json_is_object(package)
                            ? json_pack("{sO?sO?}", "name", doc_at(package, "name"), "version",
                                        doc_at(package, "version"))
                            : json_null());
    json_object_set_new(card, "inspection",
                        json_pack("{sb}", "complete", json_is_true(doc_at(report, "complete"))));
    doc_set_text(card, "host", choices->host);
    json_object_set(card, "adapter", shown ? shown : json_null());
    json_object_set_new(card, "backend", backend_of(report, adapter, choices->host));
    json_object_set(card, "policy", choices->policy);
    static const char *const states[] = {"discovery", "validation", "launch", "denial", "cleanup"};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        doc_set_text(doc_object(card, "states"), states[i], "planned");
    json_object_set(card, "tests", choices->tests);
    return card;
}

json_t *card_draft(const json_t *report, const struct card_choices *choices)
{
    if (json_is_object(choices->adapter))
        return draft(report, choices, choices->adapter, choices->adapter);
    json_t *adapter = choices->adapter ? adapter_shipped(json_string_value(choices->adapter))
                                       : adapter_for_report(report);
    json_t *card = draft(report, choices, adapter, doc_at(adapter, "name"));
    json_decref(adapter);
    return card;
}

json_t *card_templates(const json_t *report)
{
    struct error unused;
    struct card_choices choices = {.policy = policy_complete(NULL, &unused)};
    choices.tests = card_tests_plan(NULL, choices.policy, &unused);
    json_t *adapter = adapter_for_report(report);
    json_t *hosts = json_object();
    for (const char *const *host = policy_hosts; *host; host++) {
        choices.host = *host;
        json_object_set_new(hosts, *host,
                            draft(report, &choices, adapter, doc_at(adapter, "name")));
    }
    json_decref(adapter);
    json_decref(choices.policy);
    json_decref(choices.tests);
    return json_pack("{sososo}", "hosts", hosts, "tests", card_tests_describe(), "settings",
                     policy_describe());
}
