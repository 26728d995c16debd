#include "tools/advisor/workload/workload.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <istream>
#include <random>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "core/json/checks.h"
#include "core/json/files/item_reader.h"
#include "core/json/readable.h"
#include "core/partition/key_definition.h"
#include "parser/script.h"
#include "parser/words.h"

namespace orrery::advisor {
namespace {

using json::Type;
using json::Value;

constexpr std::string_view blanks = " \t\r\n\f\v";
/// Once a logged query has this many calls, its sample holds between this many and four times as many.
constexpr std::size_t calls_kept = 50;
constexpr double max_frequency = 1e15;

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// The place that is `offset` bytes into `text`, which begins at `start`.
Place advanced(Place start, std::string_view text, std::size_t offset) {
    const QueryPosition position = QueryPosition::of({offset, offset}, text);
    start.column = position.line == 1 ? start.column + position.column - 1 : position.column;
    start.line += position.line - 1;
    return start;
}

Query& add_query(std::vector<Query>& queries, Query query) {
    if (queries.size() == max_queries) {
        fail(Status::RequestEntityTooLarge, "{} has more than {} different queries", query.start.file,
             with_commas(max_queries));
    }
    return queries.emplace_back(std::move(query));
}

bool is_frequency(double number) {
    return number > 0 && number <= max_frequency;
}

/// Removes `word`, in any letter case, and the blanks after it, if `text` starts with it.
bool take_word(std::string_view& text, std::string_view word) {
    if (!parser::same_word(text.substr(0, word.size()), word)) return false;
    text = trim(text.substr(word.size()));
    return true;
}

bool take_label(std::string_view& text, std::string_view label) {
    std::string_view rest = text;
    if (!take_word(rest, label) || !(take_word(rest, ":") || take_word(rest, "="))) return false;
    text = rest;
    return true;
}

/// Reads a list of rules such as "a, b". Any text after the list is the author's reason, and is ignored.
void read_allowed_rules(std::string_view list, Query& query) {
    do {
        const std::string_view rule = list.substr(0, list.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
        query.allowed_rules.emplace_back(rule);
        list = trim(list.substr(rule.size()));
    } while (take_word(list, ","));
}

void read_comment(std::string_view comment, Query& query) {
    take_label(comment, "orrery");
    if (take_word(comment, "allow ") || take_word(comment, "allow-") || take_label(comment, "allow")) {
        read_allowed_rules(comment, query);
    } else if (take_label(comment, "name")) {
        query.name = comment;
    } else if (take_label(comment, "frequency")) {
        const auto [end, failure] = std::from_chars(comment.begin(), comment.end(), query.frequency);
        if (failure == std::errc() && end == comment.end() && is_frequency(query.frequency)) return;
        refuse("{}: a frequency is a positive number such as 1200 or 0.5, not {}", query.start.text(), quote(comment));
    }
}

std::vector<Query> read_script(std::string_view script, const std::string& file) {
    if (!json::is_utf8(script) || script.find('\0') != std::string_view::npos)
        refuse("{} is not UTF-8 text: save it as UTF-8", file);
    std::vector<Query> queries;
    Place place{file};
    std::size_t offset = 0;
    for (const parser::ScriptStatement& statement : parser::split_script(script, max_queries + 1)) {
        place = advanced(place, script.substr(offset), statement.offset - offset);
        offset = statement.offset;
        Query& query = add_query(queries, {.start = place, .calls = {{std::string(statement.text)}}});
        for (const std::string_view comment : statement.comments) read_comment(trim(comment), query);
        query.calls.front().weight = query.frequency;
    }
    return queries;
}

/// Replaces the strings and numbers in `sql` by `?`, to group the queries of applications that write values into the
/// text. A quoted property name is kept.
std::string shape_of(std::string_view sql) {
    std::string shape;
    const auto continues_name = [&] {
        return !shape.empty() && (std::isalnum(static_cast<unsigned char>(shape.back())) != 0 || shape.back() == '_');
    };
    for (std::size_t at = 0, end = 1; at < sql.size(); at = end++) {
        const char first = sql[at];
        const bool is_string = first == '"' || first == '\'';
        const bool is_number = first >= '0' && first <= '9' && !continues_name();
        if (is_string) {
            while (end < sql.size() && sql[end] != first) end += sql[end] == '\\' ? 2 : 1;
            ++end;
        } else if (sql.substr(at).starts_with("--")) {
            end = std::min(sql.find_first_of("\r\n", at), sql.size());
        } else if (is_number) {
            end = std::min(sql.find_first_not_of("0123456789.", at), sql.size());
        }
        const bool is_value = is_number || (is_string && !shape.ends_with('['));
        shape += is_value ? "?" : sql.substr(at, end - at);
    }
    return shape;
}

/// The service's `[{"name": ..., "value": ...}]`, or an object of values by name.
Parameters read_parameters(Value given) {
    if (!given.is_object()) expect_optional(given, Type::Array, "\"parameters\"");
    Parameters parameters;
    for (const json::Member member : given.members())
        parameters.push_back({std::string(member.name), json::own(member.value)});
    for (const Value parameter : given.elements()) {
        const Value name = expect(parameter.member("name"), Type::String, "a parameter's \"name\"");
        parameters.push_back({std::string(name.as_string()), json::own(parameter.member("value"))});
    }
    return parameters;
}

/// An object of values by path, where `{}` is a missing value.
std::vector<planner::Confinement> read_partition_key(Value given) {
    std::vector<planner::Confinement> key;
    for (const auto [path, value] : given.members())
        key.push_back({partition::KeyPath::parse(path).names, json::own(partition::to_component(value))});
    return key;
}

class LogReader {
public:
    LogReader(const std::string& file, const std::optional<std::string>& container)
        : file_(file), container_(container) {}

    std::vector<Query> read(std::istream& input) && {
        json::ItemReader reader(input, file_);
        json::Builder entry;
        for (json::ItemText text; reader.next(text); entry.clear()) {
            reader.parse(text, entry);
            try {
                add(entry.value(), text.line);
            } catch (const Error& cause) {
                throw reader.error_at(text.line, cause);
            }
        }
        if (containers_.size() > 1 && !container_) {
            throw Error(
                Status::BadRequest,
                fmt::format("{} has the queries of several containers: {}", file_, fmt::join(containers_, ", ")),
                {.hint = "choose one with --logged-container"});
        }
        if (queries_.empty() && !containers_.empty())
            refuse("{} has no query of {}, only of {}", file_, *container_, fmt::join(containers_, ", "));
        return std::move(queries_);
    }

private:
    void add(Value entry, std::size_t line) {
        const std::string_view sql = expect(entry.member("query"), Type::String, "\"query\"").as_string();
        if (const Value container = entry.member("container"); container.is_string()) {
            containers_.emplace(container.as_string());
            if (container_ && container.as_string() != *container_) return;
        }
        const Value given = expect_optional(entry.member("frequency"), Type::Number, "\"frequency\"");
        const double frequency = given.is_defined() ? given.as_number() : 1;
        if (!is_frequency(frequency)) refuse("a frequency is a positive number, not {}", json::to_text(given));

        const Value key = entry.member("partitionKey");
        std::string name;
        for (const json::Member member : key.members())
            name.append(name.empty() ? "With a request option for " : ", ").append(member.name);
        const auto [known, is_new] = numbers_.try_emplace(name + shape_of(sql), queries_.size());
        if (is_new) add_query(queries_, {.start = {file_, line}, .is_logged = true, .frequency = 0, .name = name});
        Query& query = queries_[known->second];
        query.frequency += frequency;
        keep({std::string(sql), read_parameters(entry.member("parameters")), frequency, read_partition_key(key)},
             query);
    }

    /// Adds a call to the query's sample. When the sample is full, each pair of neighbours is merged into one call.
    void keep(Call call, Query& query) {
        std::vector<Call>& calls = query.calls;
        const bool is_thinned = calls.size() > calls_kept && calls.back().weight < query.frequency / (2 * calls_kept);
        if (is_thinned) {
            calls.back() = merge_calls(std::move(calls.back()), std::move(call));
            return;
        }
        calls.push_back(std::move(call));
        if (calls.size() < 4 * calls_kept) return;
        for (std::size_t i = 0; i < calls.size(); i += 2)
            calls[i / 2] = merge_calls(std::move(calls[i]), std::move(calls[i + 1]));
        calls.resize(calls.size() / 2);
    }

    Call merge_calls(Call first, Call second) {
        const double weight = first.weight + second.weight;
        const bool keeps_first = std::ldexp(static_cast<double>(random_()), -32) * weight < first.weight;
        Call kept = std::move(keeps_first ? first : second);
        kept.weight = weight;
        return kept;
    }

    const std::string& file_;
    const std::optional<std::string>& container_;
    std::vector<Query> queries_;
    std::unordered_map<std::string, std::size_t> numbers_;  ///< Each query's index, by its shape.
    std::set<std::string> containers_;
    std::mt19937 random_;
};

/// Appends the next block of `input` to `text`; false if there is none.
bool read_block(std::istream& input, std::string& text) {
    std::array<char, 1 << 14> block;
    input.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(input.gcount()));
    return input.gcount() > 0;
}

/// A stream buffer that gives the text that was already read from a stream, and then the rest of that stream.
class Replay : public std::streambuf {
public:
    Replay(std::string start, std::istream& rest) : text_(std::move(start)), rest_(rest) { offer(); }

private:
    void offer() { setg(text_.data(), text_.data(), text_.data() + text_.size()); }

    int_type underflow() override {
        text_.clear();
        const bool has_more = read_block(rest_, text_);
        offer();
        return has_more ? traits_type::to_int_type(text_.front()) : traits_type::eof();
    }

    std::string text_;
    std::istream& rest_;
};

}  // namespace

std::string Place::text() const {
    return fmt::format("{}:{}:{}", file, line, column);
}

Place Query::place_of(std::size_t offset) const {
    return is_logged ? start : advanced(start, calls.front().sql, offset);
}

std::string_view Query::text() const {
    std::string_view sql = trim(calls.front().sql);
    while (sql.starts_with("--")) sql = trim(sql.substr(std::min(sql.find_first_of("\r\n"), sql.size())));
    return sql;
}

std::size_t Query::text_offset() const {
    return static_cast<std::size_t>(text().data() - calls.front().sql.data());
}

std::vector<Query> read_workload(std::istream& input, const std::string& file,
                                 const std::optional<std::string>& container) {
    std::string text;
    read_block(input, text);
    if (const std::string_view start = trim(json::without_byte_order_mark(text));
        start.starts_with('{') || start.starts_with('[')) {
        Replay replay(std::move(text), input);
        std::istream log(&replay);
        return LogReader(file, container).read(log);
    }
    while (read_block(input, text)) {
        if (text.size() > max_script_size)
            fail(Status::RequestEntityTooLarge, "{} is too large: over {}", file, readable_size(max_script_size));
    }
    return read_script(json::without_byte_order_mark(text), file);
}

}  // namespace orrery::advisor
