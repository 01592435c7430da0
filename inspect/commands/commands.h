/* One function a command. Each reports its own errors and returns the exit status. */
#pragma once

#include "inspect/cli/options.h"
#include "inspect/model/report.h"

enum status command_inspect(const struct options *options);
enum status command_verify(const struct options *options);
enum status command_show(const struct options *options);
enum status command_diff(const struct options *options);
enum status command_card(const struct options *options);
enum status command_render(const struct options *options);
enum status command_rules(const struct options *options);

/* Renders an array of documents in the chosen format, to standard output or atomically to -o. */
enum status command_output(const struct options *options, const json_t *documents);
/* Applies --waivers to an array of reports or diffs, outputs them, and gives their worst status. */
enum status command_conclude(const struct options *options, json_t *documents);
