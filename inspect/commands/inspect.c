#include "formats/base/doc.h"
#include "inspect/card/card.h"
#include "inspect/commands/commands.h"
#include "inspect/scan/examine.h"
#include "inspect/tree/tree.h"

static json_t *inspect_target(struct fetcher *fetcher, const char *target,
                              const struct options *options, struct error *error)
{
    struct source source;
    json_t *report;
    enum fetched fetched = fetch_target(fetcher, target, &source, error);
    if (fetched != FETCHED_OK) {
        report = examine_failure(&source, fetched, error);
    } else if (tree_is_lockfile(&source)) {
        report = tree_examine_lockfile(fetcher, &source, options, error);
    } else {
        struct request request = examine_request(options);
        request.sealed =
            !options->waivers && render_takes_sealed(options->format, options->verbose);
        report = examine_source(fetcher, &source, &request, error);
        json_t *templates = doc_text(report, "artifact.sha256") ? card_templates(report) : NULL;
        if (templates)
            json_object_set_new(report, "card_templates", templates);
        if (report && options->deps)
            tree_add_dependencies(fetcher, report, options);
    }
    source_close(&source);
    return report;
}

enum status command_inspect(const struct options *options)
{
    return command_for_each_target(options, inspect_target);
}
