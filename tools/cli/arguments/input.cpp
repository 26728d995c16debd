#include "tools/cli/arguments/input.h"

#include <array>
#include <cerrno>
#include <iostream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "core/json/text.h"
#include "tools/cli/arguments/command.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

/// Leaves room for an item of 2 MB with generous indentation. The library applies the exact limits.
constexpr std::size_t max_text_size = std::size_t{32} << 20;

}  // namespace

std::istream& claim_standard_input() {
    static bool claimed = false;
    if (std::exchange(claimed, true)) throw UsageError("only one argument can be '-', for standard input");
    std::ios::sync_with_stdio(false);
    return std::cin;
}

std::string input_name(const std::string& path) {
    return path == "-" ? "standard input" : path;
}

InputFile::InputFile(const std::string& path) : stream_(path == "-" ? claim_standard_input() : file_) {
    if (path == "-") return;
    file_.open(path, std::ios::binary);
    if (file_) file_.peek();  // Opening a folder succeeds, and reading it does not.
    if (file_.fail()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
}

std::string read_text_file(const std::string& path) {
    InputFile file(path);
    std::istream& input = file.stream();

    std::string text;
    for (std::array<char, 1 << 14> block; input;) {
        input.read(block.data(), block.size());
        text.append(block.data(), static_cast<std::size_t>(input.gcount()));
        if (text.size() > max_text_size) {
            throw Error(Status::RequestEntityTooLarge,
                        fmt::format("{} is too large: over {}", input_name(path), readable_size(max_text_size)));
        }
    }
    if (!input.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + input_name(path));
    return std::string(json::without_byte_order_mark(text));
}

std::string text_or_standard_input(const std::string& argument) {
    return argument == "-" ? read_text_file(argument) : argument;
}

Json parse_json(std::string_view text, std::string_view origin) try {
    return Json::parse(text);
} catch (const Error& error) {
    throw Error(error.status(), fmt::format("{}: {}", origin, error.message()), error.details());
}

std::vector<ImportSource> import_sources(const std::vector<std::string>& paths) {
    std::vector<ImportSource> sources;
    for (const std::string& path : paths) {
        sources.push_back({.name = input_name(path), .stream = path == "-" ? &claim_standard_input() : nullptr});
    }
    return sources;
}

}  // namespace orrery::cli
