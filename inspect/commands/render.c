#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/model/saved.h"
#include "inspect/receipt/receipt.h"

#include <stdlib.h>

static json_t *load(const struct options *options, struct error *error)
{
    /* Spelt as a path, so that a mistyped name never becomes a request to a registry. */
    const char *name = options->operands[0];
    bool bare =
        name[0] != '/' && !bytes_starts(bytes_str(name), BYTES("./")) && strcmp(name, "-") != 0;
    char *file = memory_printf("%s%s", bare ? "./" : "", name);
    struct fetcher *fetcher = fetcher_new(options);
    struct source source;
    json_t *documents = NULL;
    if (fetch_target(fetcher, file, &source, error) == FETCHED_OK)
        documents = saved_load(&source, error);
    if (!documents)
        error_prefix(error, "%s", name);
    source_close(&source);
    fetcher_free(fetcher);
    free(file);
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
    doc_abandon(documents);
    return status;
}
