#include "inspect/diff/diff.h"
#include "formats/base/doc.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/diff/patch.h"
#include "inspect/model/saved.h"
#include "inspect/receipt/diff.h"
#include "inspect/scan/examine.h"
#include "inspect/tree/tree.h"

struct side {
    struct source source;
    json_t *document; /* a report or a receipt */
};

static enum status load_saved(struct side *side, const struct options *options)
{
    const char *label = side->source.label;
    if (options->patch)
        return program_fail(STATUS_USAGE, "%s: --patch needs the files, which a report lacks",
                            label);
    struct error error;
    json_t *documents = saved_load(&side->source, &error);
    if (!documents)
        return program_fail(STATUS_UNFINISHED, "%s: %s", label, error.message);
    size_t count = json_array_size(documents);
    side->document = json_incref(json_array_get(documents, 0));
    json_decref(documents);
    if (count != 1)
        return program_fail(STATUS_USAGE, "%s: holds %zu documents, not one", label, count);
    if (!doc_text_is(side->document, "schema", SCHEMA_REPORT) &&
        !doc_text_is(side->document, "schema", SCHEMA_RECEIPT))
        return program_fail(STATUS_USAGE, "%s: neither a report nor a receipt", label);
    return STATUS_OK;
}

/* Leaves `document` NULL if the source is still to be examined. */
static enum status open_side(struct side *side, struct fetcher *fetcher, const char *target,
                             const struct options *options)
{
    struct error error;
    enum fetched fetched = fetch_target(fetcher, target, &side->source, &error);
    if (fetched != FETCHED_OK)
        side->document = examine_failure(&side->source, fetched, &error);
    else if (saved_is_document(&side->source))
        return load_saved(side, options);
    else if (tree_is_lockfile(&side->source))
        return program_fail(STATUS_USAGE, "%s: diff compares packages, not lockfiles",
                            side->source.label);
    return STATUS_OK;
}

/* Both at once: one scan alone leaves cores idle while it inflates and while it sums up. */
static enum status examine_sides(struct side sides[2], struct fetcher *fetcher,
                                 const struct options *options)
{
    struct examination *started[2] = {0};
    enum status status = STATUS_OK;
    for (size_t i = 0; i < 2 && status == STATUS_OK; i++) {
        if (sides[i].document)
            continue;
        struct request request = examine_request(options);
        if (!sides[0].document && !sides[1].document)
            request.jobs = (request.jobs + 1) / 2;
        if (!sides[i].source.registry)
            request.digests = DIGEST_BIT(DIGEST_SHA256);
        struct error error;
        started[i] = examine_start(fetcher, &sides[i].source, &request, &error);
        if (!started[i])
            status = program_fail(STATUS_USAGE, "%s", error.message);
    }
    for (size_t i = 0; i < 2; i++)
        if (started[i])
            sides[i].document = examine_finish(started[i]);
    return status;
}

/* Since the output is the patch alone, whatever decides the exit status goes to standard error. */
static void print_grounds(const json_t *diff, const struct options *options)
{
    size_t i;
    const json_t *item;
    json_array_foreach (doc_at(diff, "findings"), i, item) {
        const struct rule *rule = rule_named(doc_text(item, "rule"));
        const char *path = doc_text(item, "path");
        if ((finding_severity(item) >= options->fail_on && !finding_is_waived(item)) ||
            (rule && rule->incomplete))
            program_fail(STATUS_FAILED, "%s: %s%s%s", doc_text(item, "rule"), path ? path : "",
                         path ? ": " : "", json_string_value(doc_at(item, "message")));
    }
}

static enum status print_patch(json_t *documents, const struct options *options)
{
    const json_t *diff = json_array_get(documents, 0);
    enum status status = command_judge(options, documents);
    if (status == STATUS_USAGE)
        return status;
    print_grounds(diff, options);
    if (!doc_at(diff, "patch"))
        return status;
    struct buffer patch = {0};
    patch_print(&patch, diff);
    status = status_worst(status, command_write_foreign(options, buffer_bytes(&patch)));
    buffer_free(&patch);
    return status;
}

static enum status conclude(json_t *diff, const struct options *options)
{
    json_t *documents = json_pack("[o]", diff);
    enum status status;
    if (options->patch && options->format == FORMAT_TEXT) {
        status = print_patch(documents, options);
    } else {
        if (doc_at(diff, "patch"))
            json_object_set_new(diff, "patch", doc_string(doc_bytes(doc_at(diff, "patch"))));
        status = command_conclude(options, documents);
    }
    json_decref(documents);
    return status;
}

static enum status compare(struct side sides[2], struct fetcher *fetcher,
                           const struct options *options)
{
    int receipts = doc_text_is(sides[0].document, "schema", SCHEMA_RECEIPT) +
                   doc_text_is(sides[1].document, "schema", SCHEMA_RECEIPT);
    if (receipts == 2)
        return conclude(receipt_diff(sides[0].document, sides[1].document), options);
    if (receipts)
        return program_fail(STATUS_USAGE, "a receipt can only be compared with another receipt");
    enum status status = examine_sides(sides, fetcher, options);
    if (status != STATUS_OK)
        return status;
    json_t *diff = diff_reports(sides[0].document, sides[1].document);
    if (options->patch)
        patch_add(diff, (struct patch_side){&sides[0].source, sides[0].document},
                  (struct patch_side){&sides[1].source, sides[1].document}, options);
    return conclude(diff, options);
}

enum status command_diff(const struct options *options)
{
    if (strcmp(options->operands[0], "-") == 0 && strcmp(options->operands[1], "-") == 0)
        return program_fail(STATUS_USAGE, "only one side can be standard input");
    struct fetcher *fetcher = fetcher_new(options);
    struct side sides[2] = {0};
    enum status status = STATUS_OK;
    size_t opened = 0;
    for (; opened < 2 && status == STATUS_OK; opened++)
        status = open_side(&sides[opened], fetcher, options->operands[opened], options);
    if (status == STATUS_OK)
        status = compare(sides, fetcher, options);
    for (size_t i = 0; i < opened; i++) {
        doc_abandon(sides[i].document);
        source_close(&sides[i].source);
    }
    fetcher_free(fetcher);
    return status;
}
