/* assay-trial: the gate, and the receipt. */
#include "formats/base/doc.h"
#include "formats/base/instant.h"
#include "inspect/card/adapter.h"
#include "inspect/card/card.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/fetch/fetch.h"
#include "inspect/receipt/receipt.h"
#include "inspect/receipt/redact.h"
#include "inspect/system/file.h"
#include "inspect/trial/host.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct trial {
    struct arena arena;
    const struct options *options;
    json_t *card;
    json_t *calls;
    struct error error;
};

/* Never to -o: a plan must not take the place of a receipt. */
static enum status show_plan(struct trial *trial)
{
    struct options options = *trial->options;
    options.output = NULL;
    options.format =
        options.format == FORMAT_JSON && !trial->options->output ? FORMAT_JSON : FORMAT_TEXT;
    json_object_set(trial->card, "calls", trial->calls);
    command_output(&options, doc_adopt(&trial->arena, json_pack("[O]", trial->card)));
    return program_fail(STATUS_USAGE, "nothing was run. To run this, add --allow-execution %s",
                        doc_text(trial->card, "artifact.sha256"));
}

/* A card is a stranger's file too, so it cannot make this program send a request. */
static int open_cached(struct trial *trial, const char *target)
{
    struct options offline = *trial->options;
    offline.offline = true;
    struct fetcher *fetcher = fetcher_new(&offline);
    struct source source;
    bool found = fetch_target(fetcher, target, &source, &trial->error) == FETCHED_OK &&
                 (!source.directory || error_set(&trial->error, "it is a directory"));
    int fd = found ? fcntl(source.fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        error_prefix(&trial->error, "%s", target);
    source_close(&source);
    fetcher_free(fetcher);
    return fd;
}

static int open_artifact(struct trial *trial)
{
    if (trial->options->artifact)
        return file_open_regular(trial->options->artifact, &trial->error);
    const char *source = doc_text(trial->card, "artifact.source");
    if (!source || strcmp(source, "-") == 0) {
        error_set(&trial->error, "the card names no file");
        return -1;
    }
    struct bytes folder = bytes_str(trial->options->operands[0]);
    folder.size -= bytes_after_last(folder, '/').size;
    int fd = file_open_regular(source, &trial->error);
    if (fd < 0)
        fd = file_open_regular(arena_printf(&trial->arena, "%.*s%s", BYTES_ARG(folder), source),
                               &trial->error);
    return fd >= 0 ? fd : open_cached(trial, source);
}

static json_t *adapter_identity(const json_t *adapter)
{
    struct arena arena = {0};
    struct digest digest =
        digest_of(DIGEST_SHA256, bytes_str(doc_dump(&arena, adapter, JSON_COMPACT)));
    arena_free(&arena);
    return json_pack("{sOso}", "name", doc_at(adapter, "name"), "sha256", digest_to_json(&digest));
}

static json_t *requested_of(const struct trial *trial)
{
    const json_t *card = trial->card;
    const json_t *notes = doc_at(card, "adapter.notes");
    bool by_default = doc_text_is(card, "policy.containment", "process");
    return json_pack("{sOsO?sO?sOsOsOso}", "policy", doc_at(card, "policy"), "backend",
                     doc_at(card, by_default ? "backend.name" : "policy.containment"), "request",
                     doc_at(trial->calls, "request"), "command", doc_at(trial->calls, "launch"),
                     "unexpressed", doc_at(trial->calls, "unexpressed"), "uses_artifact",
                     doc_at(trial->calls, "uses_artifact"), "notes",
                     notes ? json_deep_copy(notes) : json_array());
}

static json_t *receipt_of(const struct trial *trial, json_t *evidence)
{
    struct instant_text now = instant_format(time(NULL));
    json_t *receipt =
        json_pack("{sssbsss{ssss}}", "schema", SCHEMA_RECEIPT, "executed", true, "time", now.text,
                  "tool", "name", "assay-trial", "version", ASSAY_VERSION);
    json_t *package = doc_at(trial->card, "package");
    json_object_set(receipt, "artifact", doc_at(trial->card, "artifact"));
    json_object_set(receipt, "package", package ? package : json_null());
    json_object_set_new(receipt, "host", host_describe());
    json_object_set_new(receipt, "adapter", adapter_identity(doc_at(trial->card, "adapter")));
    doc_set_text(receipt, "mode",
                 json_is_true(doc_at(trial->calls, "permissive")) ? "permissive" : "enforce");
    json_object_set_new(receipt, "requested", requested_of(trial));
    redact_evidence(evidence);
    json_object_update_missing(receipt, evidence);
    receipt_judge(receipt);
    return receipt;
}

static enum status run_sealed(struct trial *trial, int sealed, const struct digest *actual)
{
    struct digest_hex hex = digest_to_hex(actual);
    if (!doc_text_is(trial->card, "artifact.sha256", hex.text))
        return program_fail(STATUS_USAGE,
                            "nothing was run: the artifact's SHA-256 is now %s, not the card's",
                            hex.text);
    json_t *evidence = doc_adopt(
        &trial->arena, host_run(trial->card, sealed, trial->options->with, &trial->error));
    if (!evidence)
        return program_fail(STATUS_UNFINISHED, "%s", trial->error.message);
    json_t *receipt = receipt_of(trial, evidence);
    json_t *documents = doc_adopt(&trial->arena, json_pack("[o]", receipt));
    return status_worst(receipt_status(receipt), command_output(trial->options, documents));
}

static enum status pass_gate(struct trial *trial)
{
    struct digest digest;
    if (!trial->options->allow_execution)
        return show_plan(trial);
    if (!digest_from_hex(bytes_str(trial->options->allow_execution), &digest) ||
        !doc_text_is(trial->card, "artifact.sha256", digest_to_hex(&digest).text))
        return program_fail(STATUS_USAGE,
                            "nothing was run: --allow-execution is not the card's whole SHA-256");

    int fd = open_artifact(trial);
    if (fd < 0)
        return program_fail(STATUS_UNFINISHED, "%s; --artifact FILE says where the artifact is",
                            trial->error.message);
    int sealed = host_seal(fd, &digest, &trial->error);
    close(fd);
    if (sealed < 0)
        return program_fail(STATUS_UNFINISHED, "%s", trial->error.message);
    enum status status = run_sealed(trial, sealed, &digest);
    close(sealed);
    return status;
}

static bool prepare(struct trial *trial)
{
    struct error *error = &trial->error;
    if (!render_suits(trial->options->format, SCHEMA_RECEIPT, 1, error))
        return false;
    trial->card = card_load(&trial->arena, trial->options->operands[0], error);
    if (!trial->card)
        return false;
    if (!doc_text_is(trial->card, "host", host_class()))
        return error_set(error,
                         "this card is for %s, and this host is %s. Each host has its own sandbox "
                         "mechanism, so no result here would say anything about that one",
                         doc_text(trial->card, "host"), host_class());
    if (!doc_at(trial->card, "adapter"))
        return error_set(error, "the card has no adapter; draft it with --adapter FILE, or with "
                                "one of " ADAPTER_NAMES);
    trial->calls = doc_adopt(&trial->arena, host_calls(trial->card, error));
    return trial->calls || error_prefix(error, "adapter");
}

static enum status run(const struct options *options)
{
    struct trial trial = {.options = options};
    enum status status =
        prepare(&trial) ? pass_gate(&trial) : program_fail(STATUS_USAGE, "%s", trial.error.message);
    arena_free(&trial.arena);
    return status;
}

/* The enclosure gets its own standard streams, in place of any file that had their numbers. */
static bool reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    host_serve(argc, argv);
    return reserve_standard_streams() ? program_main(argc, argv, true, run) : STATUS_UNFINISHED;
}
