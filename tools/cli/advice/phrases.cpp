#include "tools/cli/advice/phrases.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/json/readable.h"
#include "tools/advisor/ranking/wording.h"

namespace orrery::cli {
namespace {

using namespace advisor;

std::string busiest(double share) {
    return fmt::format("{} go to the busiest partition, for a ceiling of {} RU/s", percent(share),
                       roughly(ceiling_for(share)));
}

std::string spanning(const Assessment& facts) {
    std::vector<std::string> parts;
    for (const PrefixUsage& usage : facts.spanning)
        parts.push_back(fmt::format("{} on {}", usage.prefix, usage.partitions));
    if (facts.spanning_count > parts.size())
        parts.push_back(fmt::format("and {} more", with_commas(facts.spanning_count - parts.size())));
    return fmt::format("{} on several partitions: {}", counted(facts.spanning_count, "prefix lies", "prefixes lie"),
                       fmt::join(parts, ", "));
}

std::string collisions(const Uniqueness& unique) {
    std::vector<std::string> parts;
    for (const auto& [id, other] : unique.examples) parts.push_back(id == other ? id : id + " with " + other);
    if (unique.refused > parts.size())
        parts.push_back(fmt::format("and {} more", with_commas(unique.refused - parts.size())));
    return fmt::format("on {}: {}", fmt::join(unique.paths, ", "), fmt::join(parts, ", "));
}

}  // namespace

std::string basis_of(const Advice& advice) {
    return fmt::format(
        "From {} ({}) and {}, projected to {}. {} weighed.", counted(advice.sample_items, "item"),
        size_text(static_cast<double>(advice.sample_bytes)), counted(advice.queries.size(), "query", "queries"),
        size_text(static_cast<double>(advice.expected_bytes)), counted(advice.keys_assessed, "key was", "keys were"));
}

std::string_view standing_of(const RankedKey& candidate, const Advice& advice) {
    if (candidate.verdict.blockers() > 0) return "Unsafe";
    return &candidate == &advice.best() ? "Recommended" : "Workable";
}

std::vector<Detail> details_of(const Assessment& facts) {
    std::vector<Detail> details;
    if (facts.busiest_read_share() > 0) details.push_back({"Reads", busiest(facts.busiest_read_share())});
    details.push_back({"Writes", busiest(facts.writes.busiest_share)});
    if (const double share = facts.writes.first_level_share; share > facts.writes.busiest_share) {
        details.back().text += fmt::format("; until the busiest {} has split, {} and {} RU/s", facts.levels[0].path,
                                           percent(share), roughly(ceiling_for(share)));
    }
    if (facts.spanning_count > 0) details.push_back({"Spread", spanning(facts)});
    if (facts.ids.refused > 0) details.push_back({"Collisions", collisions(facts.ids)});
    for (const Uniqueness& unique : facts.unique_keys) {
        if (unique.refused > 0) details.push_back({"Collisions", collisions(unique)});
    }
    return details;
}

std::vector<std::size_t> by_frequency(const Advice& advice) {
    std::vector<std::size_t> numbers(advice.queries.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::stable_sort(numbers, std::greater(), [&](std::size_t number) { return advice.queries[number].share; });
    return numbers;
}

}  // namespace orrery::cli
