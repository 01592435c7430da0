#include "inspect/trial/linux/calls.h"

#include "formats/base/doc.h"
#include "inspect/card/adapter.h"
#include "inspect/receipt/receipt.h"
#include "inspect/trial/host.h"
#include "inspect/trial/linux/layout.h"

/* As Node.js spells it, since npm packages name their folders so. */
#if defined(__x86_64__)
#define ARCH "x64"
#elif defined(__aarch64__)
#define ARCH "arm64"
#else
#define ARCH "unknown"
#endif

const char *const calls_system_folders[] = {"/usr", "/bin", "/sbin", "/lib", "/lib64", NULL};

struct sheet calls_sheet(const json_t *card, enum ending ending)
{
    struct sheet sheet = {0};
    memset(sheet.text, MARK_SKIP, SHEET_SIZE);
    for (size_t i = 0; i < ATTEMPT_COUNT; i++)
        if (attempts[i].ending == ending && receipt_test(doc_at(card, "tests"), attempts[i].id))
            memset(sheet.text + SHEET_HEADER + i * SLOT_SIZE, MARK_WANTED, SLOT_SIZE);
    return sheet;
}

static void grant(json_t *policy, const char *key, const char *path)
{
    json_array_append_new(doc_at(policy, key), json_string(path));
}

json_t *calls_for(const json_t *card, const char *const *argv, json_int_t timeout_ms,
                  struct error *error)
{
    const struct adapter_facts facts = {
        .host = host_class(),
        .arch = ARCH,
        .version = doc_text(card, "package.version"),
        .sdk = PATH_SDK,
        .program = PATH_PROGRAM,
        .files = PATH_ADAPTER,
        .request = PATH_REQUEST,
        .home = PATH_HOME,
        .work = PATH_WORK,
        .system = calls_system_folders,
        .argv = argv,
    };
    json_t *policy = json_deep_copy(doc_at(card, "policy"));
    grant(policy, "filesystem.readonly", PATH_PROBE_FOLDER);
    grant(policy, "filesystem.readonly", PATH_READONLY);
    grant(policy, "filesystem.readwrite", PATH_WORK);
    grant(policy, "filesystem.denied", PATH_DENIED);
    json_object_set_new(policy, "timeout_ms", json_integer(timeout_ms));
    json_t *calls = adapter_calls(doc_at(card, "adapter"), policy, &facts, error);
    json_decref(policy);
    return calls;
}

json_t *host_calls(const json_t *card, struct error *error)
{
    struct sheet sheet = calls_sheet(card, ENDING_EXIT);
    return calls_for(card, (const char *const[]){PATH_PROBE, sheet.text, NULL},
                     doc_integer(card, "policy.timeout_ms"), error);
}
