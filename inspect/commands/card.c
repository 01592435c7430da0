#include "inspect/card/card.h"

#include "formats/base/doc.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/scan/examine.h"

/* A card holds no findings, so one that decides the exit status is named here. */
static enum status inspection_status(const json_t *report, const struct options *options)
{
    enum status status = report_status(report, options->fail_on);
    if (status == STATUS_OK)
        return status;
    const char *first = doc_text(json_array_get(doc_at(report, "findings"), 0), "rule");
    return program_fail(status, "the inspection %s (%s); read `assay inspect` before a trial",
                        status == STATUS_FAILED ? "failed" : "is incomplete",
                        first ? first : "a check");
}

static enum status draft(struct arena *arena, struct fetcher *fetcher,
                         const struct options *options)
{
    struct error error;
    struct card_choices choices;
    if (!card_choose(arena, options, &choices, &error))
        return program_fail(STATUS_USAGE, "%s", error.message);

    struct request request = examine_request(options);
    const json_t *report =
        doc_adopt(arena, examine_target(fetcher, options->operands[0], &request, &error));
    if (!report)
        return program_fail(STATUS_USAGE, "%s", error.message);
    if (!doc_text(report, "artifact.sha256"))
        return json_is_true(doc_at(report, "complete"))
                   ? program_fail(STATUS_USAGE, "a card names an archive by its SHA-256, and a "
                                                "directory has none: pack it first")
                   : status_worst(STATUS_UNFINISHED, report_status(report, options->fail_on));

    json_t *cards = doc_adopt(arena, json_pack("[o]", card_draft(report, &choices)));
    enum status status = command_output(options, cards);
    return status_worst(status, inspection_status(report, options));
}

enum status command_card(const struct options *options)
{
    struct arena arena = {0};
    struct fetcher *fetcher = fetcher_new(options);
    enum status status = draft(&arena, fetcher, options);
    fetcher_free(fetcher);
    arena_free(&arena);
    return status;
}
