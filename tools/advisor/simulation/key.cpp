#include "tools/advisor/simulation/key.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "core/json/checks.h"

namespace orrery::advisor {
namespace {

constexpr std::string_view synthetic_path = "/syntheticKey";

/// Where `symbol` is in `level`, outside the quotes of its last name.
std::size_t find_symbol(std::string_view level, std::string_view symbol) {
    const std::size_t at = level.rfind(symbol);
    const bool is_quoted = at != level.npos && std::ranges::count(level.substr(0, at), '"') % 2 == 1;
    return is_quoted ? level.npos : at;
}

}  // namespace

Key Key::parse(std::string_view text) {
    Key key;
    std::vector<std::string> paths = partition::split_paths(text);
    if (const std::size_t plus = find_symbol(paths[0], "+/"); plus != std::string::npos) {
        std::string second = paths[0].substr(plus + 1);
        if (const std::size_t percent = find_symbol(second, "%"); percent != std::string::npos) {
            const char* end = second.data() + second.size();
            if (std::from_chars(&second[percent + 1], end, key.buckets).ptr != end || key.buckets < 2 ||
                key.buckets > max_buckets) {
                refuse("a synthetic key has 2 to {} buckets: {}", max_buckets, quote(text));
            }
            second.resize(percent);
        }
        key.is_synthetic = true;
        paths[0].resize(plus);
        paths.insert(paths.begin() + 1, second);
    }
    key.sources = partition::KeyDefinition(paths).paths();
    return key;
}

std::string Key::text() const {
    std::vector<std::string> levels = paths();
    if (is_synthetic)
        levels[0] = sources[0].text + "+" + sources[1].text + (buckets > 0 ? fmt::format("%{}", buckets) : "");
    return fmt::to_string(fmt::join(levels, ", "));
}

std::vector<std::string> Key::paths() const {
    std::vector<std::string> texts;
    if (is_synthetic) texts.emplace_back(synthetic_path);
    for (std::size_t i = is_synthetic ? 2 : 0; i < sources.size(); ++i) texts.push_back(sources[i].text);
    return texts;
}

std::string Key::recipe() const {
    if (!is_synthetic) return "";
    if (buckets == 0) {
        return fmt::format(
            "This is a synthetic key: the application sets {0} to {1} and {2} joined by a hyphen, and adds {0} to the "
            "filter of each query that knows both.",
            synthetic_path, sources[0].text, sources[1].text);
    }
    return fmt::format(
        "This is a synthetic key: the application sets {0} to {1}, a hyphen, and a stable hash of {2} modulo {3}. It "
        "adds {0} to each query's filter, listing all {3} values where the query knows only {1}.",
        synthetic_path, sources[0].text, sources[1].text, buckets);
}

}  // namespace orrery::advisor
