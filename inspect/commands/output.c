/* How every command ends. */
#include "formats/base/doc.h"
#include "formats/base/text.h"
#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"
#include "inspect/system/file.h"
#include "inspect/waivers/waivers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct rendering command_rendering(const struct options *options)
{
    struct rendering how = {options->format, options->verbose};
    if (options->output || !isatty(STDOUT_FILENO))
        return how;
    struct winsize window;
    how.colour =
        !bytes_str(getenv("NO_COLOR")).size && !bytes_is(bytes_str(getenv("TERM")), "dumb");
    how.columns = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
    return how;
}

enum status command_write(const struct options *options, struct bytes content)
{
    struct error error;
    if (options->output)
        return file_replace(options->output, content, &error)
                   ? STATUS_OK
                   : program_fail(STATUS_UNFINISHED, "%s", error.message);
    if (file_write_all(STDOUT_FILENO, content))
        return STATUS_OK;
    /* Whoever closed the pipe, such as head, needs no message. */
    return errno == EPIPE ? STATUS_UNFINISHED
                          : program_fail(STATUS_UNFINISHED, "standard output: %s", strerror(errno));
}

enum status command_write_foreign(const struct options *options, struct bytes content)
{
    if (options->output || !isatty(STDOUT_FILENO))
        return command_write(options, content);
    struct buffer safe = {0};
    text_inert(&safe, content, true);
    enum status status = command_write(options, buffer_bytes(&safe));
    buffer_free(&safe);
    return status;
}

/* Output that goes out in pieces. After a failure the rest is dropped. */
struct outflow {
    struct buffer pending;
    const struct options *options;
    enum status status;
};

static void drain(struct buffer *pending)
{
    struct outflow *outflow = (struct outflow *)pending;
    if (outflow->status == STATUS_OK)
        outflow->status = command_write(outflow->options, buffer_bytes(pending));
    pending->size = 0;
}

enum status command_output(const struct options *options, const json_t *documents)
{
    struct error error;
    size_t i;
    const json_t *document;
    json_array_foreach (documents, i, document)
        if (!render_suits(options->format, doc_text(document, "schema"), json_array_size(documents),
                          &error))
            return program_fail(STATUS_USAGE, "%s", error.message);

    struct rendering how = command_rendering(options);
    /* A file is replaced whole, or not at all. */
    how.drain = options->output ? NULL : drain;
    struct outflow outflow = {.options = options, .status = STATUS_OK};
    render_documents(&outflow.pending, documents, &how);
    drain(&outflow.pending);
    buffer_free(&outflow.pending);
    return outflow.status;
}

enum status command_judge(const struct options *options, json_t *documents)
{
    struct error error;
    json_t *waivers = options->waivers ? waivers_load(options->waivers, &error) : NULL;
    if (options->waivers && !waivers)
        return program_fail(STATUS_USAGE, "%s", error.message);

    enum status status = STATUS_OK;
    size_t i;
    json_t *document;
    json_array_foreach (documents, i, document) {
        waivers_apply(waivers, document);
        status = status_worst(status, report_status(document, options->fail_on));
    }
    json_decref(waivers);
    return status;
}

enum status command_conclude(const struct options *options, json_t *documents)
{
    enum status status = command_judge(options, documents);
    return status == STATUS_USAGE ? status
                                  : status_worst(status, command_output(options, documents));
}
