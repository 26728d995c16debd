#include <cctype>

#include <fmt/core.h>

#include "manual.h"
#include "tools/cli/commands/commands.h"

namespace orrery::manual {
namespace {

using namespace cli;

constexpr std::string_view introduction = R"(.nh
.ad l
.SH NAME
orrery \- run Azure Cosmos DB for NoSQL queries over JSON items
.SH SYNOPSIS
.B orrery
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Orrery queries JSON files, keeps items in containers with hierarchical partition keys, explains which partitions a
query visits, and serves the REST API of the service.
It is not affiliated with or endorsed by Microsoft.
.PP
Results go to standard output, and all else to standard error.
Every command takes
.BR \-\-help .
)";

constexpr std::string_view conclusion = R"(.SH ENVIRONMENT
.TP
.B ORRERY_DATA
The account, unless \fB\-\-data\fR is given: a folder, or a mongodb:// URI.
.TP
.B ORRERY_KEY
The master key of \fBorrery serve\fR, unless \fB\-\-key\fR is given.
.TP
.B ORRERY_HISTORY
Where \fBorrery shell\fR keeps earlier queries, in place of \(ti/.orrery_history.
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
Understood and refused, such as a bad query, a conflict or a failed check.
.TP
.B 2
Bad usage.
)";

/// Text that roff prints as it is, so that it can be pasted into a shell.
std::string literal(std::string_view text) {
    std::string escaped = "\\&";
    for (const char character : text) {
        switch (character) {
            case '\\': escaped += "\\e"; break;
            case '-': escaped += "\\-"; break;
            case '\'': escaped += "\\(aq"; break;
            case '\n': escaped += "\n\\&"; break;
            default: escaped += character;
        }
    }
    return escaped;
}

std::string spelling(const Option& option) {
    if (option.is_positional()) return fmt::format("\\fI{}\\fR", literal(option.name));
    return fmt::format("\\fB{}\\fR", literal(option.name)) +
           (option.value.empty() ? "" : fmt::format(" \\fI{}\\fR", literal(option.value)));
}

std::string synopsis(const Command& command) {
    std::string named;
    std::string positional;
    for (const Option& option : command.options) {
        const std::string words = spelling(option) + (option.repeats() ? "..." : "");
        if (option.is_positional()) {
            positional += option.is_required() ? " " + words : " [" + words + "]";
        } else if (option.is_required()) {
            named += " " + words;
        }
    }
    return fmt::format("\\fBorrery {}\\fR [\\fIOPTIONS\\fR]{}{}", command.name, named, positional);
}

std::string section(const Command& command) {
    std::string text = fmt::format(".SS {}\n{}\n.PP\n{}.\n", command.name, synopsis(command), literal(command.summary));
    if (!command.details.empty()) text += literal(command.details) + '\n';
    for (const Option& option : command.options) {
        text += ".TP\n";
        if (!option.short_name.empty()) text += fmt::format("\\fB{}\\fR, ", literal(option.short_name));
        text += fmt::format("{}\n{}\n", spelling(option), literal(option.help));
    }
    text += ".PP\nFor example:\n.PP\n.RS 2\n.EX\n";
    for (const std::string_view example : command.examples) text += literal(example) + '\n';
    return text + ".EE\n.RE\n";
}

}  // namespace

std::string man_page(std::string_view version) {
    std::string text = fmt::format(".TH ORRERY 1 \"\" \"Orrery {}\" \"User Commands\"\n{}", version, introduction);
    for (const auto& [title, commands] : command_groups()) {
        text += ".SH ";
        for (const unsigned char letter : title) text += static_cast<char>(std::toupper(letter));
        text += '\n';
        for (const Command& command : commands) text += section(command);
    }
    return text.append(conclusion);
}

}  // namespace orrery::manual
