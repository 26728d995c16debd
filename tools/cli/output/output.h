#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "orrery/json.h"
#include "tools/cli/arguments/command.h"

namespace orrery::cli {

enum class Format : std::uint8_t { Table, JsonLines, JsonDocument };

/// For commands that print rows.
inline constexpr Option format_option{"--format", "table|jsonl|json", "The default is table on a terminal, else jsonl"};
Format row_format(const Arguments& arguments, Format on_terminal = Format::Table);

/// For commands that print a report, as text unless asked for JSON.
inline constexpr Option report_format_option{"--format", "text|json", "The default is text"};
bool wants_json(const Arguments& arguments);

/// Commands that always print JSON accept this option, so that a script can pass `--format json` to any command.
inline constexpr Option json_only_option{"--format", "json", "The output is always JSON"};
void check_json_only(const Arguments& arguments);

/// Prints one JSON document: indented on a terminal, else on one line.
void print_json(const Json& document);

/// Prints rows as they come. Until `finish`, a JSON document lacks its closing bracket, so that a failure midway
/// cannot be taken for a complete result.
class RowPrinter {
public:
    explicit RowPrinter(Format format) : format_(format) {}

    void add(const Json& row);
    /// Shows the rows that a table is holding back.
    void flush();
    void finish();

private:
    Format format_;
    bool started_ = false;
    std::vector<Json> held_;  ///< A table's columns are measured over a batch of rows.
    std::string line_;
};

/// `rows` is any range of Json.
void print_rows(auto&& rows, Format format) {
    RowPrinter printer(format);
    for (const Json& row : rows) printer.add(row);
    printer.finish();
}

/// For a command whose result is a single row: its JSON document is the row itself.
void print_row(const Json& row, Format format);

/// Labelled lines of text, with the values aligned.
class Report {
public:
    /// An empty value or list adds no line.
    void add(std::string_view label, std::string_view value);
    void add(std::string_view label, const std::vector<std::string>& values);

    /// The text is sanitized, and ends in a newline.
    const std::string& text() const { return text_; }

private:
    std::string text_;
};

/// An array of what `convert` makes of each of `values`.
template <typename Value, typename Convert = std::identity>
Json json_array(const std::vector<Value>& values, Convert convert = {}) {
    std::vector<Json> elements;
    for (const Value& value : values) elements.emplace_back(convert(value));
    return Json::array(elements);
}

}  // namespace orrery::cli
