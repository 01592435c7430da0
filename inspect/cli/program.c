#include "inspect/cli/program.h"

#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *program_name = "assay";

enum status program_fail(enum status status, const char *format, ...)
{
    struct arena arena = {0};
    struct buffer line = {0};
    va_list args;
    va_start(args, format);
    buffer_printf(&line, "%s: ", program_name);
    text_inert(&line, bytes_str(arena_vprintf(&arena, format, args)), false);
    va_end(args);
    buffer_add_byte(&line, '\n');
    file_write_all(STDERR_FILENO, buffer_bytes(&line));
    buffer_free(&line);
    arena_free(&arena);
    return status;
}

static void out_of_memory(void)
{
    file_write_all(STDERR_FILENO, bytes_str(program_name));
    file_write_all(STDERR_FILENO, BYTES(": out of memory\n"));
    _exit(STATUS_UNFINISHED);
}

int program_main(int argc, char **argv, bool trial, enum status (*run)(const struct options *))
{
    if (trial)
        program_name = "assay-trial";
    memory_setup(out_of_memory);
    text_locale();
    /* Before libcurl can load it: the system's configuration must not change a verdict. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    json_object_seed((size_t)arc4random() | 1);
    /* A closed pipe or a file size limit is an error to report, with a documented status. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Inherited as ignored, it would hide how a child ended. */
    signal(SIGCHLD, SIG_DFL);

    struct options options;
    struct error error;
    if (!options_parse(&options, argc, argv, trial, &error))
        return (int)program_fail(STATUS_USAGE, "%s; see %s --help", error.message, program_name);
    if (options.version)
        printf("%s %s\n", program_name, ASSAY_VERSION);
    else if (options.help)
        options_print_help(&options, stdout);
    else
        return (int)run(&options);
    return fflush(stdout) == 0
               ? STATUS_OK
               : (int)program_fail(STATUS_UNFINISHED, "standard output: %s", strerror(errno));
}
