#pragma once

// What the programs orrery and orrery-serve share: how a failure becomes a message and an exit status.

#include <functional>
#include <string>
#include <vector>

#include "tools/cli/arguments/command.h"

namespace orrery::cli {

/// Runs `command`, or prints its help, as the `words` that follow its name say.
ExitStatus run_command(const Command& command, const std::vector<std::string>& words);

/// Runs `body`, reports what it throws, and returns the status for `main`.
int run_program(const std::function<ExitStatus()>& body);

}  // namespace orrery::cli
