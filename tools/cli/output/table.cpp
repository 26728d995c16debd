#include "tools/cli/output/table.h"

#include <algorithm>
#include <map>
#include <string_view>

#include <fmt/core.h>

#include "core/partition/system_properties.h"
#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {
namespace {

constexpr std::string_view gap = "  ";
constexpr std::string_view unnamed_column = "$1";
constexpr std::size_t min_column_limit = 16;
/// Output to a pipe has no width limit, so one long value or many different properties could pad every row without
/// bound. Above this much padding, the rows are drawn as blocks.
constexpr std::size_t max_padding_per_cell = 1000;

struct Cell {
    std::size_t column;
    std::string text;
};

struct Column {
    std::string title;
    std::size_t width;
    bool numeric = true;
};

std::string padded(std::string_view text, std::size_t width, bool align_right) {
    const std::string shown = shortened(text, width);
    const std::string padding(width - display_width(shown), ' ');
    return align_right ? padding + shown : shown + padding;
}

std::string rule(std::size_t width) {
    std::string line;
    for (std::size_t i = 0; i < width; ++i) line += "─";
    return line;
}

class Table {
public:
    void add(const Json& row) {
        rows_.emplace_back();
        if (row.type() != Json::Type::Object) return add_cell(std::string(unnamed_column), row);
        const bool is_whole_item =
            std::ranges::all_of(system_property_names, [&](std::string_view name) { return row[name].is_defined(); });
        for (const auto& [name, value] : row.members()) {
            if (!is_whole_item || !find_system_property(name)) add_cell(name, value);
        }
    }

    std::string draw(std::size_t width) {
        if (columns_.empty() || width_with_column_limit(min_column_limit) > width) return as_blocks();
        std::size_t limit = std::min(width, std::ranges::max(columns_, {}, &Column::width).width);
        while (width_with_column_limit(limit) > width) --limit;
        if (width_with_column_limit(limit) * rows_.size() > text_width_ + max_padding_per_cell * cell_count_)
            return as_blocks();
        for (Column& column : columns_) column.width = std::min(column.width, limit);
        return as_grid();
    }

private:
    void add_cell(const std::string& name, const Json& value) {
        const auto [entry, is_new] = column_of_.try_emplace(name, columns_.size());
        if (is_new) columns_.push_back({.title = sanitized(name), .width = display_width(sanitized(name))});
        std::string text = sanitized(value.type() == Json::Type::String ? value.as_string() : value.text());
        Column& column = columns_[entry->second];
        const std::size_t width = display_width(text);
        column.width = std::max(column.width, width);
        text_width_ += width;
        ++cell_count_;
        column.numeric &= value.type() == Json::Type::Number || value.type() == Json::Type::Null;
        rows_.back().push_back({entry->second, std::move(text)});
    }

    std::size_t width_with_column_limit(std::size_t limit) const {
        std::size_t width = 0;
        for (const Column& column : columns_) width += std::min(column.width, limit) + gap.size();
        return width - gap.size();
    }

    std::string line_of(const std::vector<std::string>& texts) const {
        std::string line;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            line.append(padded(texts[i], columns_[i].width, columns_[i].numeric)).append(gap);
        }
        line.erase(line.find_last_not_of(' ') + 1);
        return line + '\n';
    }

    std::string as_grid() const {
        std::vector<std::string> titles;
        std::vector<std::string> rules;
        for (const Column& column : columns_) {
            titles.push_back(column.title);
            rules.push_back(rule(column.width));
        }
        std::string text = line_of(titles) + line_of(rules);
        for (const auto& row : rows_) {
            std::vector<std::string> texts(columns_.size());
            for (const Cell& cell : row) texts[cell.column] = cell.text;
            text += line_of(texts);
        }
        return text;
    }

    std::string as_blocks() const {
        std::string text;
        for (const auto& row : rows_) {
            std::size_t title_width = 0;
            for (const Cell& cell : row) title_width = std::max(title_width, display_width(title_of(cell)));
            title_width = std::min(title_width, 2 * min_column_limit);
            text += row.empty() ? "{}\n" : rule(title_width) + '\n';
            for (const Cell& cell : row) {
                text += fmt::format("{}{}{}\n", padded(title_of(cell), title_width, false), gap, cell.text);
            }
        }
        return text;
    }

    const std::string& title_of(const Cell& cell) const { return columns_[cell.column].title; }

    std::vector<Column> columns_;
    std::map<std::string, std::size_t> column_of_;
    std::vector<std::vector<Cell>> rows_;
    std::size_t cell_count_ = 0;
    std::size_t text_width_ = 0;  ///< The total width of all cells.
};

}  // namespace

std::string draw_table(const std::vector<Json>& rows, std::size_t width) {
    Table table;
    for (const Json& row : rows) table.add(row);
    return table.draw(width);
}

}  // namespace orrery::cli
