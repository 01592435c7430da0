/* The files that people type: policies, adapters and cards. */
#include "formats/base/digest.h"
#include "formats/base/doc.h"
#include "inspect/card/adapter.h"
#include "inspect/card/card.h"
#include "inspect/card/policy.h"
#include "inspect/card/tests.h"
#include "inspect/model/report.h"
#include "inspect/system/file.h"

#include <unistd.h>

static json_t *read_object(struct arena *arena, const char *path, struct error *error)
{
    json_t *value = file_read_json(arena, path, JSON_REJECT_DUPLICATES, error);
    if (!value || json_is_object(value))
        return value;
    error_set(error, "%s: expected a JSON object", path);
    return NULL;
}

static const char *host_named(const char *name)
{
    for (const char *const *host = policy_hosts; *host; host++)
        if (bytes_is_nocase(bytes_str(name), *host))
            return *host;
    return NULL;
}

static bool choose_policy(struct arena *arena, const char *path, struct card_choices *choices,
                          struct error *error)
{
    const json_t *given = path ? read_object(arena, path, error) : NULL;
    if (path && !given)
        return false;
    choices->policy = doc_adopt(arena, policy_complete(given, error));
    return choices->policy || error_prefix(error, "%s", path ? path : "policy");
}

static bool choose_adapter(struct arena *arena, const char *word, struct card_choices *choices,
                           struct error *error)
{
    choices->adapter = doc_at(doc_adopt(arena, adapter_shipped(word)), "name");
    if (choices->adapter)
        return true;
    if (access(word, F_OK) != 0)
        return error_set(error, "--adapter: '%s' is neither a file nor one of " ADAPTER_NAMES,
                         word);
    choices->adapter = read_object(arena, word, error);
    return choices->adapter && (adapter_check(choices->adapter, choices->policy, error) ||
                                error_prefix(error, "%s", word));
}

bool card_choose(struct arena *arena, const struct options *options, struct card_choices *choices,
                 struct error *error)
{
    *choices = (struct card_choices){.reading = options->reading};
    choices->host = options->host ? host_named(options->host) : policy_hosts[0];
    if (!choices->host)
        return error_set(error, "--host needs linux, macos or windows, not '%s'", options->host);
    if (!choose_policy(arena, options->policy, choices, error) ||
        (options->adapter && !choose_adapter(arena, options->adapter, choices, error)))
        return false;
    choices->tests = doc_adopt(arena, card_tests_plan(options->tests, choices->policy, error));
    return choices->tests != NULL;
}

static bool settle_identity(json_t *card, struct error *error)
{
    struct digest digest;
    const char *host = host_named(doc_text(card, "host"));
    const json_t *reading = doc_at(card, "artifact.as");
    if (!doc_text_is(card, "schema", SCHEMA_CARD))
        return error_set(error, "not a test card; `assay card TARGET` drafts one");
    if (!digest_from_hex(bytes_trim(doc_bytes(doc_at(card, "artifact.sha256"))), &digest) ||
        digest.kind != DIGEST_SHA256)
        return error_set(error, "artifact.sha256: expected 64 hex digits");
    if (reading && !bytes_is(doc_bytes(reading), "npm") && !bytes_is(doc_bytes(reading), "archive"))
        return error_set(error, "artifact.as: expected npm or archive");
    if (!host)
        return error_set(error, "host: expected linux, macos or windows");
    json_object_set_new(doc_at(card, "artifact"), "sha256", digest_to_json(&digest));
    doc_set_text(card, "host", host);
    return true;
}

static bool settle_plan(json_t *card, struct error *error)
{
    json_t *policy = policy_complete(doc_at(card, "policy"), error);
    if (!policy)
        return error_prefix(error, "policy");
    json_object_set_new(card, "policy", policy);
    json_t *tests = card_tests_check(doc_at(card, "tests"), policy, error);
    return tests && json_object_set_new(card, "tests", tests) == 0;
}

static bool settle_adapter(json_t *card, struct error *error)
{
    const json_t *given = doc_at(card, "adapter");
    if (!given || json_is_null(given)) {
        json_object_del(card, "adapter");
        return true;
    }
    if (json_is_object(given))
        return adapter_check(given, doc_at(card, "policy"), error) ||
               error_prefix(error, "adapter");
    json_t *shipped = adapter_shipped(doc_text(card, "adapter"));
    if (!shipped)
        return error_set(error, "adapter: expected a definition, or one of " ADAPTER_NAMES);
    json_object_set_new(card, "adapter", shipped);
    return true;
}

json_t *card_load(struct arena *arena, const char *path, struct error *error)
{
    json_t *card = read_object(arena, path, error);
    if (!card ||
        (settle_identity(card, error) && settle_plan(card, error) && settle_adapter(card, error)))
        return card;
    error_prefix(error, "%s", path);
    return NULL;
}
