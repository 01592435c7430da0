#include "formats/base/doc.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"

enum status command_for_each_target(const struct options *options, command_reporter *report_on)
{
    struct error error;
    if (!render_suits(options->format, SCHEMA_REPORT, options->operand_count, &error))
        return program_fail(STATUS_USAGE, "%s", error.message);

    struct fetcher *fetcher = fetcher_new(options);
    json_t *reports = json_array();
    bool usable = true;
    for (size_t i = 0; usable && i < options->operand_count; i++)
        usable = json_array_append_new(
                     reports, report_on(fetcher, options->operands[i], options, &error)) == 0;
    fetcher_free(fetcher);

    enum status status = usable ? command_conclude(options, reports)
                                : program_fail(STATUS_USAGE, "%s", error.message);
    doc_abandon(reports);
    return status;
}
