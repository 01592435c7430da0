#include "inspect/code/code.h"

const struct rule code_rules[CODE_RULE_COUNT + 1] = {
    [CODE_DECLARATIONS_UNREAD] = {"code.declarations-unread", SEVERITY_LOW,
                                  "Declarations were not read to the end",
                                  "A declaration file or header is malformed, or is past a limit. "
                                  "The API in this report may lack names that the package offers.",
                                  .incomplete = true},
    [CODE_SCRIPT_UNREAD] = {"code.script-unread", SEVERITY_MEDIUM,
                            "A script was not read to the end",
                            "What the rest of it reaches for is not in this report. Read it "
                            "yourself, or raise the limit if the message names one.",
                            .incomplete = true},
    [CODE_INSTALL_NETWORK] = {"code.install-network", SEVERITY_MEDIUM,
                              "An install script can reach the network",
                              "Code that runs at install uses a network module or call. What it "
                              "downloads is not in this archive, and no digest here covers it. See "
                              "what it fetches, whether it checks that, and what it sends."},
};
