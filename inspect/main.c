#include "inspect/cli/program.h"
#include "inspect/commands/commands.h"

static enum status run(const struct options *options)
{
    static enum status (*const commands[])(const struct options *) = {
        [COMMAND_INSPECT] = command_inspect, [COMMAND_SHOW] = command_show,
        [COMMAND_DIFF] = command_diff,       [COMMAND_VERIFY] = command_verify,
        [COMMAND_CARD] = command_card,       [COMMAND_RENDER] = command_render,
        [COMMAND_RULES] = command_rules,
    };
    return commands[options->command](options);
}

int main(int argc, char **argv)
{
    return program_main(argc, argv, false, run);
}
