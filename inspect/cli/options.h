/* The command line of both programs. Strings point into argv; NULL means not given. */
#pragma once

#include "formats/base/error.h"
#include "inspect/model/rule.h"
#include "reports/render.h"

#include <stdio.h>

enum command {
    COMMAND_INSPECT,
    COMMAND_SHOW,
    COMMAND_DIFF,
    COMMAND_VERIFY,
    COMMAND_CARD,
    COMMAND_RENDER,
    COMMAND_RULES,
    COMMAND_TRIAL,
};

enum reading { READING_AUTO, READING_NPM, READING_ARCHIVE };

struct options {
    enum command command;
    bool command_named; /* false for the default, and for assay-trial */
    char **operands;    /* their number has been checked */
    size_t operand_count;
    bool help, version;

    enum format format;
    const char *output;
    enum severity fail_on;
    const char *waivers;
    bool verbose;
    unsigned jobs; /* at least 1 */

    const char *registry, *cache;
    const char *allow_hosts;
    bool offline;

    enum reading reading; /* --as */
    bool deps, patch;
    const char *installed;

    const char *sha256, *integrity, *checksums, *attestations, *repository;
    const char *trust;         /* PEM roots for code signatures, beside the system's */
    const char *sigstore_root; /* replaces the embedded trusted_root.json */
    const char *registry_keys; /* replaces the registry's signing keys */

    const char *host, *adapter, *policy, *tests;
    const char *allow_execution, *with;
    const char *artifact; /* where the card's artifact is now, if it has moved */
};

/* `trial` selects assay-trial's command line. */
bool options_parse(struct options *options, int argc, char **argv, bool trial, struct error *error);
void options_print_help(const struct options *options, FILE *out);
