#include "formats/base/doc.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/model/saved.h"
#include "inspect/receipt/receipt.h"

/* Offline, so that a mistyped file name never becomes a request to a registry. */
static json_t *load(const struct options *options, struct error *error)
{
    const char *file = options->operands[0];
    struct options local = *options;
    local.offline = true;
    struct fetcher *fetcher = fetcher_new(&local);
    struct source source;
    json_t *documents = NULL;
    if (fetch_target(fetcher, file, &source, error) == FETCHED_OK) {
        documents = saved_load(&source, error);
        if (!documents)
            error_prefix(error, "%s", source.label);
    }
    source_close(&source);
    fetcher_free(fetcher);
    return documents;
}

static bool all_of_one_schema(const json_t *documents, const char *schema)
{
    for (size_t i = 0; i < json_array_size(documents); i++)
        if (!doc_text_is(json_array_get(documents, i), "schema", schema))
            return false;
    return true;
}

/* The status is that of the command that wrote the documents, had it been given these options. */
static enum status conclude(const struct options *options, json_t *documents)
{
    const char *schema = doc_text(json_array_get(documents, 0), "schema");
    if (!all_of_one_schema(documents, schema))
        return program_fail(STATUS_USAGE, "%s holds documents of different kinds",
                            options->operands[0]);
    bool receipts = strcmp(schema, SCHEMA_RECEIPT) == 0;
    if (!receipts && strcmp(schema, SCHEMA_CARD) != 0)
        return command_conclude(options, documents);
    if (options->waivers)
        return program_fail(STATUS_USAGE, "cards and receipts have no findings for --waivers");

    enum status status = command_output(options, documents);
    for (size_t i = 0; receipts && i < json_array_size(documents); i++)
        status = status_worst(status, receipt_status(json_array_get(documents, i)));
    return status;
}

enum status command_render(const struct options *options)
{
    struct error error;
    json_t *documents = load(options, &error);
    if (!documents)
        return program_fail(STATUS_UNFINISHED, "%s", error.message);
    enum status status = conclude(options, documents);
    json_decref(documents);
    return status;
}
