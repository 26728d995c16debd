#include "tools/cli/arguments/command.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include <fmt/core.h>
#include <strings.h>

namespace orrery::cli {
namespace {

struct Unit {
    const char* suffix;
    double scale;
};

constexpr Unit size_units[] = {{"", 1}, {"B", 1}, {"KB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {"TB", 0x1p40}};
constexpr Unit time_units[] = {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};

/// The largest size, in bytes, exceeds any disk. The longest time, in milliseconds, can still be added to a clock.
constexpr double largest_size = 0x1p60;
constexpr double longest_time = 0x1p42;

[[noreturn]] void refuse_value(const Option& option, std::string_view expected, std::string_view given) {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option.name, expected, given));
}

/// A positive number and its unit, rounded up to a whole number of the smallest unit.
std::optional<std::int64_t> parse_quantity(const std::string& text, std::span<const Unit> units, double most) {
    double number = 0;
    const char* suffix = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    const auto unit = std::ranges::find_if(units, [&](const Unit& u) { return strcasecmp(u.suffix, suffix) == 0; });
    if (unit == units.end() || !(number > 0 && number * unit->scale <= most)) return std::nullopt;
    return static_cast<std::int64_t>(std::ceil(number * unit->scale));
}

/// Joins names as "a", "a or b" or "a, b or c".
std::string alternatives(std::span<const std::string_view> names) {
    std::string text;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
        text += names[i];
    }
    return text;
}

}  // namespace

std::vector<std::string> Arguments::all(const Option& option) const {
    return has(option) ? values_.at(option.name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::find(const Option& option) const {
    return has(option) ? std::optional(get(option)) : std::nullopt;
}

const std::string& Arguments::get(const Option& option) const {
    if (!has(option)) throw UsageError(fmt::format("{} is required", option.name));
    return values_.at(option.name).front();
}

std::optional<std::int64_t> Arguments::integer(const Option& option, std::int64_t least, std::int64_t most) const {
    if (!has(option)) return std::nullopt;
    const std::string& text = get(option);
    std::int64_t number = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (failure == std::errc() && *end == '\0' && number >= least && number <= most) return number;
    const bool bounded = most < std::numeric_limits<std::int64_t>::max();
    refuse_value(option, fmt::format("a whole number from {} {}", least, bounded ? fmt::format("to {}", most) : "up"),
                 text);
}

std::optional<std::uint64_t> Arguments::size(const Option& option) const {
    if (!has(option)) return std::nullopt;
    if (const auto bytes = parse_quantity(get(option), size_units, largest_size)) return *bytes;
    refuse_value(option, "a size such as 4096, 512KB or 20GB", get(option));
}

std::optional<std::chrono::milliseconds> Arguments::duration(const Option& option) const {
    if (!has(option)) return std::nullopt;
    if (const auto time = parse_quantity(get(option), time_units, longest_time)) {
        return std::chrono::milliseconds(*time);
    }
    refuse_value(option, "a time such as 250ms, 30s, 5m, 2h or 7d", get(option));
}

std::optional<std::size_t> Arguments::choice(const Option& option,
                                             std::initializer_list<std::string_view> choices) const {
    if (!has(option)) return std::nullopt;
    const auto* chosen = std::ranges::find(choices, get(option));
    if (chosen == choices.end()) refuse_value(option, alternatives(choices), get(option));
    return chosen - choices.begin();
}

void Arguments::exclude(const Option& option, const std::vector<Option>& others) const {
    if (!has(option)) return;
    for (const Option& other : others) {
        if (other.name != option.name && has(other)) {
            throw UsageError(fmt::format("{} cannot be combined with {}", option.name, other.name));
        }
    }
}

void Arguments::allow_at_most_one(std::initializer_list<Option> options) const {
    for (const Option& option : options) exclude(option, options);
}

void Arguments::require_exactly_one(std::initializer_list<Option> options) const {
    allow_at_most_one(options);
    std::vector<std::string_view> names;
    for (const Option& option : options) {
        if (has(option)) return;
        names.push_back(option.name);
    }
    throw UsageError(fmt::format("{} is required", alternatives(names)));
}

std::vector<Option> concatenate(std::initializer_list<std::vector<Option>> lists) {
    std::vector<Option> options;
    for (const auto& list : lists) options.insert(options.end(), list.begin(), list.end());
    return options;
}

}  // namespace orrery::cli
