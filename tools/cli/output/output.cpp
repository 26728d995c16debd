#include "tools/cli/output/output.h"

#include <limits>
#include <utility>

#include <fmt/core.h>

#include "core/json/text.h"
#include "tools/cli/output/table.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr std::size_t rows_per_table = 1000;

}  // namespace

Format row_format(const Arguments& arguments, Format on_terminal) {
    if (const auto chosen = arguments.choice(format_option, {"table", "jsonl", "json"})) {
        return static_cast<Format>(*chosen);
    }
    return is_terminal(stdout) ? on_terminal : Format::JsonLines;
}

bool wants_json(const Arguments& arguments) {
    return arguments.choice(report_format_option, {"text", "json"}) == 1;
}

void check_json_only(const Arguments& arguments) {
    arguments.choice(json_only_option, {"json"});
}

void print_json(const Json& document) {
    print_result(is_terminal(stdout) ? json::to_indented_text(json::view(document)) : document.text());
}

void RowPrinter::add(const Json& row) {
    if (format_ == Format::Table) {
        held_.push_back(row);
        if (held_.size() == rows_per_table) flush();
        return;
    }
    line_.clear();
    if (format_ == Format::JsonDocument) line_ += started_ ? ',' : '[';
    json::write(json::view(row), line_);
    print_result(line_);
    started_ = true;
}

void RowPrinter::flush() {
    if (!held_.empty()) {
        if (started_) print("\n");
        print(
            draw_table(held_, is_terminal(stdout) ? terminal_width(stdout) : std::numeric_limits<std::size_t>::max()));
        held_.clear();
        started_ = true;
    }
    flush_output();
}

void RowPrinter::finish() {
    if (format_ == Format::JsonDocument) print(started_ ? "]\n" : "[]\n");
    flush();
}

void print_row(const Json& row, Format format) {
    print_rows(std::vector{row}, format == Format::Table ? format : Format::JsonLines);
}

void Report::add(std::string_view label, std::string_view value) {
    if (!value.empty()) text_ += fmt::format("{:<12}{}\n", label, sanitized(value));
}

void Report::add(std::string_view label, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(std::exchange(label, ""), value);
}

}  // namespace orrery::cli
