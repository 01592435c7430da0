#include "inspect/cli/options.h"

#include "formats/base/limits.h"
#include "formats/base/memory.h"

#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <stddef.h>
#include <sys/stat.h>

enum { MOST_JOBS = 256, MOST_DEFAULT_JOBS = 16, HELP_COLUMN = 26, FIRST_LONG_CODE = 256 };

static const struct command_row {
    const char *name;
    const char *operands;
    size_t fewest, most;
    const char *help;
} commands[] = {
    [COMMAND_INSPECT] = {"inspect", "TARGET...", 1, SIZE_MAX,
                         "say what an archive holds, and what an install would run"},
    [COMMAND_SHOW] = {"show", "TARGET PATH", 2, 2, "print one member"},
    [COMMAND_DIFF] = {"diff", "OLD NEW", 2, 2, "compare two releases, reports or receipts"},
    [COMMAND_VERIFY] = {"verify", "TARGET|LOCKFILE", 1, SIZE_MAX,
                        "check digests, signatures and provenance"},
    [COMMAND_CARD] = {"card", "TARGET", 1, 1, "draft a test plan for assay-trial"},
    [COMMAND_RENDER] = {"render", "FILE", 1, 1, "print a saved report or receipt in any format"},
    [COMMAND_RULES] = {"rules", "[RULE...]", 0, SIZE_MAX, "explain the rules that findings cite"},
    [COMMAND_TRIAL] = {"assay-trial", "CARD", 1, 1,
                       "launch a card's sandbox, and record what it really stops"},
};

enum {
    INSPECT = 1 << COMMAND_INSPECT,
    SHOW = 1 << COMMAND_SHOW,
    DIFF = 1 << COMMAND_DIFF,
    VERIFY = 1 << COMMAND_VERIFY,
    CARD = 1 << COMMAND_CARD,
    RENDER = 1 << COMMAND_RENDER,
    RULES = 1 << COMMAND_RULES,
    TRIAL = 1 << COMMAND_TRIAL,
    CHECKING = INSPECT | VERIFY,
    JUDGING = CHECKING | DIFF | RENDER,
    FETCHING = CHECKING | SHOW | DIFF | CARD | TRIAL,
    REPORTING = JUDGING | CARD | RULES | TRIAL,
    ALL = REPORTING | SHOW,
};

/* The options, and the values that are converted once all have been seen. */
struct typed {
    struct options options;
    const char *format, *fail_on, *jobs, *reading, *limit;
};

#define OPTION(field) offsetof(struct typed, options.field)
#define WORD(field) offsetof(struct typed, field)

/* With an argument an option sets a string; without, a bool. */
static const struct option_row {
    const char *name;
    const char *argument;
    size_t field;
    int commands;
    const char *help;
    char letter;
} rows[] = {
    {"as", "npm|archive", WORD(reading), FETCHING & ~TRIAL, "read a tarball this way"},
    {"deps", NULL, OPTION(deps), INSPECT, "inspect the package's dependencies too"},
    {"patch", NULL, OPTION(patch), DIFF, "print a unified diff of text members"},
    {"installed", "DIR", OPTION(installed), VERIFY, "compare node_modules with the lockfile"},
    {"sha256", "HEX", OPTION(sha256), CHECKING, "demand this SHA-256"},
    {"integrity", "SRI", OPTION(integrity), CHECKING, "demand this integrity string"},
    {"checksums", "FILE", OPTION(checksums), CHECKING, "demand the digest that this list gives"},
    {"attestations", "FILE", OPTION(attestations), CHECKING, "verify these Sigstore bundles"},
    {"repository", "URL", OPTION(repository), CHECKING, "demand provenance from this repository"},
    {"sigstore-root", "FILE", OPTION(sigstore_root), CHECKING, "use this trusted_root.json"},
    {"registry-keys", "FILE", OPTION(registry_keys), CHECKING, "use these registry signing keys"},
    {"trust", "FILE", OPTION(trust), CHECKING | DIFF, "trust these PEM roots for code signatures"},
    {"host", "CLASS", OPTION(host), CARD, "linux, macos or windows"},
    {"adapter", "NAME|FILE", OPTION(adapter), CARD, "how to call the SDK"},
    {"policy", "FILE", OPTION(policy), CARD, "the policy to request"},
    {"tests", "LIST", OPTION(tests), CARD, "the tests to require, separated by commas"},
    {"allow-execution", "SHA256", OPTION(allow_execution), TRIAL,
     "run the artifact that has this digest"},
    {"with", "DIR", OPTION(with), TRIAL, "supply dependencies, read-only"},
    {"artifact", "FILE", OPTION(artifact), TRIAL, "where the card's artifact is now"},
    {"format", "FORMAT", WORD(format), REPORTING, "text, json, markdown, html, sarif or cyclonedx"},
    {"output", "FILE", OPTION(output), ALL, "write here; the extension sets the format", 'o'},
    {"verbose", NULL, OPTION(verbose), REPORTING, "list everything", 'v'},
    {"fail-on", "LEVEL", WORD(fail_on), JUDGING | CARD, "none, low, medium or high (the default)"},
    {"waivers", "FILE", OPTION(waivers), JUDGING, "accept the findings that this file names"},
    {"registry", "URL", OPTION(registry), FETCHING, "use this npm registry"},
    {"allow-host", "HOSTS", OPTION(allow_hosts), FETCHING,
     "trust a lockfile or project that names these hosts; * for any"},
    {"offline", NULL, OPTION(offline), FETCHING | RENDER, "use only the cache"},
    {"cache", "DIR", OPTION(cache), FETCHING | RENDER, "keep downloads here"},
    {"jobs", "N", WORD(jobs), FETCHING, "use this many cores", 'j'},
    {"limit", "NAME=N", WORD(limit), ALL & ~RULES, "change a limit; N may end in K, M or G"},
    {"help", NULL, OPTION(help), ALL, "print this text", 'h'},
    {"version", NULL, OPTION(version), ALL, "print the version"},
};

static const struct option_row *row_of(int code)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (code == FIRST_LONG_CODE + (int)i || (code && code == rows[i].letter))
            return &rows[i];
    return NULL;
}

static bool store(struct typed *typed, const struct option_row *row, struct error *error)
{
    void *field = (char *)typed + row->field;
    if (!row->argument) {
        *(bool *)field = true;
        return true;
    }
    const char **text = field;
    if (text == &typed->limit)
        return limit_assign(optarg, error);
    /* An unset shell variable, or a second value, must not silently drop a check. */
    if (!*optarg)
        return error_set(error, "--%s is empty; it needs %s", row->name, row->argument);
    if (*text)
        return error_set(error, "--%s is given twice", row->name);
    *text = optarg;
    return true;
}

static bool read_options(struct typed *typed, int argc, char **argv, bool given[],
                         struct error *error)
{
    struct option longs[COUNT_OF(rows) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        longs[i] = (struct option){rows[i].name, rows[i].argument ? required_argument : no_argument,
                                   NULL, FIRST_LONG_CODE + (int)i};
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":o:j:vh", longs, NULL)) != -1;) {
        const struct option_row *row = row_of(code == ':' ? optopt : code);
        if (!row && optopt && optopt < FIRST_LONG_CODE)
            return error_set(error, "unknown option '-%c'", optopt);
        if (!row)
            return error_set(error, "unknown option '%.*s'",
                             BYTES_ARG(bytes_until(bytes_str(argv[optind - 1]), '=')));
        if (code == ':')
            return error_set(error, "--%s needs %s", row->name, row->argument);
        given[row - rows] = true;
        if (!store(typed, row, error))
            return false;
    }
    typed->options.operands = argv + optind;
    typed->options.operand_count = (size_t)(argc - optind);
    return true;
}

static void take_command(struct options *options)
{
    for (enum command command = 0; options->operand_count && command < COMMAND_TRIAL; command++) {
        if (strcmp(options->operands[0], commands[command].name) == 0) {
            options->command = command;
            options->command_named = true;
            options->operands++;
            options->operand_count--;
            return;
        }
    }
    /* Not a package to fetch: that is npm:help. */
    if (options->operand_count && strcmp(options->operands[0], "help") == 0)
        options->help = true;
}

static bool convert_jobs(const char *word, unsigned *jobs, struct error *error)
{
    cpu_set_t cores;
    uint64_t count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
    if (count > MOST_DEFAULT_JOBS)
        count = MOST_DEFAULT_JOBS;
    if (word && (!bytes_to_number(bytes_str(word), 10, &count) || !count || count > MOST_JOBS))
        return error_set(error, "--jobs needs a number from 1 to %d, not '%s'", MOST_JOBS, word);
    *jobs = (unsigned)count;
    return true;
}

static bool convert_words(struct typed *typed, struct error *error)
{
    struct options *options = &typed->options;
    if (options->output && strcmp(options->output, "-") == 0)
        options->output = NULL;
    if (typed->format && !format_named(typed->format, &options->format))
        return error_set(error, "unknown format '%s'", typed->format);
    if (!typed->format && !(options->output && format_of_file(options->output, &options->format)))
        options->format = options->command == COMMAND_CARD ? FORMAT_JSON : FORMAT_TEXT;

    options->fail_on = SEVERITY_HIGH;
    if (typed->fail_on &&
        (!severity_named(typed->fail_on, &options->fail_on) || options->fail_on == SEVERITY_INFO))
        return error_set(error, "--fail-on needs none, low, medium or high, not '%s'",
                         typed->fail_on);

    if (typed->reading && strcmp(typed->reading, "npm") == 0)
        options->reading = READING_NPM;
    else if (typed->reading && strcmp(typed->reading, "archive") == 0)
        options->reading = READING_ARCHIVE;
    else if (typed->reading)
        return error_set(error, "--as needs npm or archive, not '%s'", typed->reading);
    return convert_jobs(typed->jobs, &options->jobs, error);
}

static bool fits_command(const struct options *options, const bool given[], struct error *error)
{
    const struct command_row *command = &commands[options->command];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (given[i] && !(rows[i].commands & 1 << options->command))
            return error_set(error, "--%s is not an option of %s", rows[i].name, command->name);
    if (options->operand_count < command->fewest || options->operand_count > command->most)
        return error_set(error, "%s needs %s", command->name, command->operands);
    return true;
}

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static bool spares_inputs(const struct typed *typed, struct error *error)
{
    const struct options *options = &typed->options;
    struct stat output;
    if (!options->output || stat(options->output, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    /* The second operand of `show` is a path in the archive. */
    size_t files = options->command == COMMAND_SHOW ? 1 : options->operand_count;
    bool clashes = false;
    for (size_t i = 0; i < files; i++)
        clashes |= is_same_file(&output, options->operands[i]);
    for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->field != OPTION(output) && row->argument && strstr(row->argument, "FILE"))
            clashes |=
                is_same_file(&output, *(const char *const *)((const char *)typed + row->field));
    return !clashes || error_set(error, "-o %s would replace an input", options->output);
}

bool options_parse(struct options *options, int argc, char **argv, bool trial, struct error *error)
{
    struct typed typed = {.options.command = trial ? COMMAND_TRIAL : COMMAND_INSPECT};
    bool given[COUNT_OF(rows)] = {0};
    if (!read_options(&typed, argc, argv, given, error))
        return false;
    if (!trial)
        take_command(&typed.options);
    bool valid = typed.options.help || typed.options.version ||
                 (fits_command(&typed.options, given, error) && convert_words(&typed, error) &&
                  spares_inputs(&typed, error));
    *options = typed.options;
    return valid;
}

static void print_entry(FILE *out, int width, const char *help)
{
    fprintf(out, "%*s%s\n", width < HELP_COLUMN - 1 ? HELP_COLUMN - width : 2, "", help);
}

static void print_overview(FILE *out)
{
    fputs("Usage: assay [COMMAND] TARGET [OPTION...]\n\n"
          "Inspects npm packages and SDK archives without running or unpacking them.\n"
          "A TARGET is a file, a directory, -, an http(s) URL, or an npm spec.\n\n"
          "Commands (the first is the default):\n",
          out);
    for (size_t i = 0; i < COMMAND_TRIAL; i++)
        print_entry(out, fprintf(out, "  %s %s", commands[i].name, commands[i].operands),
                    commands[i].help);
}

static void print_limits(FILE *out)
{
    fputs("\nLimits:\n", out);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        uint64_t value = limit_of(limit);
        uint64_t unit = value % GIB == 0 ? GIB : value % MIB == 0 ? MIB : 1;
        const char *suffix = unit == GIB ? "G" : unit == MIB ? "M" : "";
        print_entry(out,
                    fprintf(out, "  %s=%" PRIu64 "%s", limit_name(limit), value / unit, suffix),
                    limit_subject(limit));
    }
}

void options_print_help(const struct options *options, FILE *out)
{
    const struct command_row *command = &commands[options->command];
    bool overview = options->command != COMMAND_TRIAL && !options->command_named;
    if (overview)
        print_overview(out);
    else
        fprintf(out, "Usage: %s%s %s [OPTION...]\n\nTo %s.\n",
                options->command_named ? "assay " : "", command->name, command->operands,
                command->help);

    fputs("\nOptions:\n", out);
    for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!(row->commands & (overview ? ALL & ~TRIAL : 1 << options->command)))
            continue;
        int width = row->letter ? fprintf(out, "  -%c, ", row->letter) : fprintf(out, "  ");
        width += fprintf(out, "--%s %s", row->name, row->argument ? row->argument : "");
        print_entry(out, width, row->help);
    }
    if (overview)
        print_limits(out);
    fputs(
        "\nExit status: 0 all held, 1 a mismatch or finding, 2 wrong usage, 3 could not finish.\n",
        out);
}
