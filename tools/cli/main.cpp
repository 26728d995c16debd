#include <fmt/core.h>

#include "tools/cli/commands/commands.h"
#include "tools/cli/program.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

std::string overview() {
    std::string text =
        "Orrery runs Azure Cosmos DB for NoSQL queries over JSON items.\n\n"
        "Usage: orrery COMMAND [OPTIONS]\n";
    for (const auto& [title, commands] : command_groups()) {
        text += fmt::format("\n{}:\n", title);
        for (const Command& command : commands) text += fmt::format("  {:<12}{}\n", command.name, command.summary);
    }
    return text +
           "\nExample:\n"
           "  orrery query --file items.json 'SELECT c.type, COUNT(1) AS n FROM c GROUP BY c.type'\n\n"
           "'orrery COMMAND --help' describes a command, and 'orrery --version' prints the version.";
}

Command find_command(std::string_view name) {
    for (CommandGroup& group : command_groups()) {
        for (Command& command : group.commands) {
            if (command.name == name) return std::move(command);
        }
    }
    throw UsageError(name.starts_with('-') ? fmt::format("a command has to come before '{}'", name)
                                           : fmt::format("there is no command '{}'", name));
}

ExitStatus dispatch(const std::vector<std::string>& words) {
    if (words.empty()) {
        say(overview());
        return ExitStatus::BadUsage;
    }
    const std::string& first = words.front();
    if (first == "help" && words.size() > 1) return run_command(find_command(words[1]), {"--help"});
    if (first == "help" || first == "--help" || first == "-h") {
        print_text(overview());
    } else if (first == "--version") {
        print_text("orrery " ORRERY_VERSION);
    } else {
        return run_command(find_command(first), {words.begin() + 1, words.end()});
    }
    return ExitStatus::Done;
}

}  // namespace
}  // namespace orrery::cli

int main(int argc, char** argv) {
    return orrery::cli::run_program([&] { return orrery::cli::dispatch({argv + 1, argv + argc}); });
}
