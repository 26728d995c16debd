#include "tools/advisor/sample/heuristics.h"

#include <algorithm>
#include <map>

#include "orrery/error.h"
#include "parser/words.h"

namespace orrery::advisor {
namespace {

using json::Value;
using partition::KeyPath;
using Kind = Property::Kind;

constexpr std::size_t max_depth = 3;
constexpr std::size_t max_label_size = 64;
constexpr std::size_t max_paths_counted = 1000;

/// Whether the last word of the name, in camelCase or snake_case, is among `words`.
bool ends_in(const KeyPath& path, std::initializer_list<std::string_view> words) {
    const std::string_view name = path.names.back().text;
    return std::ranges::any_of(words, [&](std::string_view word) {
        const std::size_t start = name.size() - std::min(name.size(), word.size());
        const auto is_lower = [&](std::size_t at) { return name[at] >= 'a' && name[at] <= 'z'; };
        return parser::same_word(name.substr(start), word) && (start == 0 || !is_lower(start) || !is_lower(start - 1));
    });
}

/// Whether `text` starts with a year and a month, such as "2025-01" or "2025/01".
bool is_date(std::string_view text) {
    const auto is_digit = [](char character) { return character >= '0' && character <= '9'; };
    return text.size() >= 7 && (text.starts_with("19") || text.starts_with("20")) && is_digit(text[2]) &&
           is_digit(text[3]) && (text[4] == '-' || text[4] == '/') && is_digit(text[5]) && is_digit(text[6]) &&
           (text.size() == 7 || text[7] == text[4]);
}

struct PathCounts {
    void count(Value object) {
        for (const json::Member member : object.members()) {
            names.emplace_back(member.name);
            if (member.value.is_object() && names.size() < max_depth) count(member.value);
            const bool is_key_value = member.value.is_string() || member.value.is_number();
            if (is_key_value && (items_with.size() < max_paths_counted || items_with.contains(names)))
                ++items_with[names];
            names.pop_back();
        }
    }

    std::vector<std::string> names;
    std::map<std::vector<std::string>, std::size_t> items_with;
};

}  // namespace

std::optional<KeyPath> to_key_path(std::span<const json::PropertyName> names) try {
    std::string text;
    for (const json::PropertyName& name : names) {
        const bool is_bare = std::ranges::all_of(
            name.text, [](char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; });
        const char* quote = is_bare ? "" : name.text.find('"') == std::string::npos ? "\"" : "'";
        text.append("/").append(quote).append(name.text).append(quote);
    }
    KeyPath path = KeyPath::parse(text);
    return std::ranges::equal(path.names, names) ? std::optional(std::move(path)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

Kind kind_of(const KeyPath& path, std::span<const Json> items) {
    std::size_t values = 0, dates = 0, labels = 0, integers = 0;
    for (const Json& item : items) {
        const Value value = json::view(item).at_path(path.names);
        values += value.type() > json::Type::Null ? 1 : 0;
        integers += value.to_integer() ? 1 : 0;
        dates += value.is_string() && is_date(value.as_string()) ? 1 : 0;
        labels += value.is_string() && value.as_string().size() <= max_label_size ? 1 : 0;
    }
    const auto is_usual = [&](std::size_t count) { return 10 * count > 9 * values; };
    if (is_usual(dates) || ends_in(path, {"date", "time", "timestamp", "ts", "day", "hour", "month", "year"}))
        return Kind::Time;
    if (is_usual(labels + integers) && ends_in(path, {"id", "key", "no", "number", "guid", "uuid", "sku", "pk"}))
        return Kind::Identifier;
    return is_usual(labels) ? Kind::Label : Kind::Other;
}

std::vector<KeyPath> likely_key_paths(std::span<const Json> items, std::size_t limit) {
    PathCounts counts;
    for (const Json& item : items) counts.count(json::view(item));

    std::multimap<std::pair<Kind, std::size_t>, KeyPath> by_kind_and_depth;
    for (const auto& [texts, count] : counts.items_with) {
        const std::vector<json::PropertyName> names(texts.begin(), texts.end());
        const std::optional<KeyPath> path = 10 * count >= 9 * items.size() ? to_key_path(names) : std::nullopt;
        if (const Kind kind = path ? kind_of(*path, items) : Kind::Other; kind <= Kind::Label)
            by_kind_and_depth.emplace(std::pair(kind, names.size()), *path);
    }
    std::vector<KeyPath> paths;
    for (const auto& entry : by_kind_and_depth) {
        if (paths.size() < limit) paths.push_back(entry.second);
    }
    return paths;
}

bool sounds_changeable(const KeyPath& path) {
    return ends_in(path, {"status", "state", "result", "stage", "phase"});
}

}  // namespace orrery::advisor
