/* What both programs do around a command. */
#pragma once

#include "inspect/cli/options.h"
#include "inspect/model/report.h"

/* Sets the process up, parses the command line, answers --help and --version, or calls `run`. */
int program_main(int argc, char **argv, bool trial, enum status (*run)(const struct options *));

/* Prints one inert line on standard error, and returns `status`. */
enum status program_fail(enum status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
