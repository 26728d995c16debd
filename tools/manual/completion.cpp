#include <ranges>

#include <fmt/core.h>

#include "manual.h"
#include "tools/cli/commands/commands.h"

namespace orrery::manual {
namespace {

using namespace cli;

/// What can be offered for an option's value, judged by the name that the help gives it.
struct Offer {
    explicit Offer(const Option& option) {
        const std::string_view value = option.is_positional() ? option.name : option.value;
        files = value == "FILE" || value == "ITEMS";
        folders = value == "DIR" || value == "FOLDER";
        if (value.find('|') == std::string_view::npos && option.name != "--format") return;
        for (const auto part : std::views::split(value, '|')) {
            const std::string_view word(part.begin(), part.end());
            const bool is_placeholder = word.front() >= 'A' && word.front() <= 'Z';
            if (!is_placeholder) words.append(words.empty() ? "" : " ").append(word);
        }
    }

    bool files = false;
    bool folders = false;
    std::string words;  ///< With spaces between them.
};

std::vector<Command> all_commands() {
    std::vector<Command> all;
    for (const auto& [title, commands] : command_groups()) all.insert(all.end(), commands.begin(), commands.end());
    return all;
}

constexpr std::string_view bash_template = R"sh(# Completion of orrery(1) for Bash.

_orrery() {{
    local current=$2 previous=$3 offer=() commands='{commands}'
    if ((COMP_CWORD == 1)); then
        offer=(-W "$commands help --help --version")
    else
        # Bash makes three words of --name=value.
        [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
        case "${{COMP_WORDS[1]}} $previous $current" in
            'help help '*) offer=(-W "$commands") ;;
{cases}        esac
    fi
    [[ ${{offer[0]-}} != -[fd] ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$current")
}}
complete -F _orrery orrery
)sh";

std::string bash_case(std::string_view pattern, const Offer& offer) {
    const std::string flags = offer.files ? "-f" : offer.folders ? "-d" : fmt::format("-W '{}'", offer.words);
    return fmt::format("            {}) offer=({}) ;;\n", pattern, flags);
}

/// The values of named options come first, then their names, and last the arguments that are paths.
std::string bash_cases(const Command& command) {
    std::string values;
    std::string names = "--help";
    std::string arguments;
    for (const Option& option : command.options) {
        const Offer offer(option);
        if (option.is_positional()) {
            if (offer.files || offer.folders) arguments = bash_case(fmt::format("'{} '*", command.name), offer);
            continue;
        }
        names.append(" ").append(option.name);
        for (const std::string_view name : {option.name, option.short_name}) {
            if (name.empty() || option.value.empty()) continue;
            values += bash_case(fmt::format("'{} {} '*", command.name, name), offer);
        }
    }
    return fmt::format("{}            '{} '*' -'*) offer=(-W '{}') ;;\n{}", values, command.name, names, arguments);
}

constexpr std::string_view zsh_template = R"sh(#compdef orrery

local -a commands=(
{commands})
if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command commands
    return
fi
shift words
((CURRENT--))
case $words[1] in
{cases}esac
)sh";

/// Escapes a description for use inside single quotes.
std::string zsh_text(std::string_view text) {
    std::string escaped;
    for (const char character : text) {
        if (std::string_view("[]:\\").find(character) != std::string_view::npos) escaped += '\\';
        escaped += character == '\'' ? "'\\''" : std::string(1, character);
    }
    return escaped;
}

/// An option as `_arguments` takes it.
std::string zsh_specification(const Option& option, std::string_view name) {
    const Offer offer(option);
    // Without the guard, a positional argument that has no completions would stop zsh from completing option names.
    const char* const nothing = option.is_positional() ? R"(_guard "^-*")" : " ";
    const std::string action = offer.files           ? "_files"
                               : offer.folders       ? "_files -/"
                               : offer.words.empty() ? nothing
                                                     : "(" + offer.words + ")";
    const std::string_view repeats = option.repeats() ? "*" : "";
    if (option.is_positional()) return fmt::format("'{}:{}:{}'", repeats, name, action);
    const std::string value = option.value.empty() ? "" : fmt::format(":{}:{}", zsh_text(option.value), action);
    return fmt::format("'{}{}[{}]{}'", repeats, name, zsh_text(option.help), value);
}

}  // namespace

std::string bash_completion() {
    std::string commands;
    std::string cases;
    for (const Command& command : all_commands()) {
        commands.append(commands.empty() ? "" : " ").append(command.name);
        cases += bash_cases(command);
    }
    return fmt::format(bash_template, fmt::arg("commands", commands), fmt::arg("cases", cases));
}

std::string zsh_completion() {
    std::string commands;
    std::string cases;
    for (const Command& command : all_commands()) {
        commands += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
        cases += fmt::format("    {}) _arguments '--help[Show the help]'", command.name);
        for (const Option& option : command.options) {
            for (const std::string_view name : {option.name, option.short_name}) {
                if (!name.empty()) cases += " \\\n        " + zsh_specification(option, name);
            }
        }
        cases += " ;;\n";
    }
    return fmt::format(zsh_template, fmt::arg("commands", commands), fmt::arg("cases", cases));
}

}  // namespace orrery::manual
