/* One function a command. Each reports its own errors and returns the exit status. */
#pragma once

#include "inspect/cli/options.h"
#include "inspect/fetch/fetch.h"
#include "inspect/model/report.h"

enum status command_inspect(const struct options *options);
enum status command_verify(const struct options *options);
enum status command_show(const struct options *options);
enum status command_diff(const struct options *options);
enum status command_card(const struct options *options);
enum status command_render(const struct options *options);
enum status command_rules(const struct options *options);

/* The format, and what suits the terminal if the output goes to one. */
struct rendering command_rendering(const struct options *options);
/* To standard output, or atomically to -o. */
enum status command_write(const struct options *options, struct bytes content);
/* The same for a package's own bytes, which are made inert if they go to a terminal. */
enum status command_write_foreign(const struct options *options, struct bytes content);
/* Renders an array of documents in the chosen format, and writes them. */
enum status command_output(const struct options *options, const json_t *documents);
/* Applies --waivers to an array of reports or diffs, and gives their worst status. */
enum status command_judge(const struct options *options, json_t *documents);
/* The same, and outputs them unless the waivers are a usage error. */
enum status command_conclude(const struct options *options, json_t *documents);

/* Gives the report on one target, or NULL for a usage error. */
typedef json_t *command_reporter(struct fetcher *fetcher, const char *target,
                                 const struct options *options, struct error *error);
/* Reports on each operand, then concludes. */
enum status command_for_each_target(const struct options *options, command_reporter *report_on);
