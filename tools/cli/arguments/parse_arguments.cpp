// The one file that includes CLI11, which is slow to compile.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "tools/cli/arguments/command.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr std::size_t help_column = 34;

CLI::Option* declare(CLI::App& app, const Option& option) {
    const bool named = !option.is_positional();
    std::string names(option.name);
    if (!option.short_name.empty()) names.append(",").append(option.short_name);

    CLI::Option* declared = app.add_option(names)->description(std::string(option.help));
    declared->type_name(std::string(option.value));
    declared->required(option.is_required());
    if (named && option.value.empty()) return declared->expected(0)->disable_flag_override();
    if (option.repeats()) {
        declared->take_all();
        // A named option takes one value each time, or it would swallow the positional arguments after it.
        if (!named) declared->expected(1, -1)->allow_extra_args();
    }
    return declared;
}

std::string description(const Command& command) {
    std::string text = std::string(command.summary) + ".\n";
    if (!command.details.empty()) text.append("\n").append(command.details).append("\n");
    return text;
}

std::string examples(const Command& command) {
    std::string text = "For example:";
    for (const std::string_view example : command.examples) text.append("\n  ").append(example);
    return text;
}

std::string describe_extra(const std::string& word) {
    if (word.starts_with('-')) return "there is no option '" + word + "'";
    return "'" + word + "' is one argument too many; a query or JSON text needs quotes around it";
}

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words) {
    CLI::App app(description(command), "orrery " + std::string(command.name));
    app.set_help_flag("-h,--help", "Show this help");
    app.footer(examples(command));
    app.get_formatter()->column_width(help_column);
    app.get_formatter()->label("REQUIRED", "(required)");
    app.get_formatter()->label("Positionals", "Arguments");
    std::vector<CLI::Option*> declared;
    for (const Option& option : command.options) declared.push_back(declare(app, option));

    try {
        app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
        print(app.help());
        return std::nullopt;
    } catch (const CLI::ExtrasError&) {
        throw UsageError(describe_extra(app.remaining().front()));
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }

    Arguments arguments;
    for (std::size_t i = 0; i < declared.size(); ++i) {
        if (declared[i]->count() > 0) arguments.set(command.options[i], declared[i]->results());
    }
    return arguments;
}

}  // namespace orrery::cli
