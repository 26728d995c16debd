#include "executor/scan/item_ranges.h"

#include <algorithm>

namespace orrery::executor {

std::size_t ItemRanges::partition_count() const {
    std::size_t count = 0;
    for (const auto& run : partitions) count += run.size();
    return count;
}

ItemRanges locate(const planner::Route& route, const store::ContainerDescription& container,
                  const partition::Range& scope) {
    ItemRanges ranges{.are_narrow = true, .are_points = route.is_point_read};
    for (const planner::Target& target : route.targets) {
        const std::string effective_key = partition::effective_key(container.key().version(), target.key());
        const partition::Range range = partition::Range::under(effective_key).intersection(scope);
        const bool is_full_key = target.length == container.key().levels();
        if (is_full_key ? !scope.contains(effective_key) : range.empty()) continue;

        ranges.are_narrow &= is_full_key;
        ranges.partitions.push_back(is_full_key ? std::span(&container.partitions.locate(effective_key), 1)
                                                : container.partitions.overlapping(range));
        if (route.is_point_read) {
            std::string key = container.layout.item_key(effective_key, target.id.value.as_string());
            ranges.keys.push_back({key, key + '\0'});
        } else {
            ranges.keys.push_back(container.layout.item_keys(range));
        }
    }

    // Different keys can share a hash: a number is hashed as a double, and version 1 hashes only a string's start.
    std::sort(ranges.keys.begin(), ranges.keys.end(), [](const auto& a, const auto& b) { return a.begin < b.begin; });
    const auto repeats = std::unique(ranges.keys.begin(), ranges.keys.end(),
                                     [](const auto& a, const auto& b) { return a.begin == b.begin; });
    ranges.keys.erase(repeats, ranges.keys.end());

    auto& runs = ranges.partitions;
    std::sort(runs.begin(), runs.end(), [](auto a, auto b) { return a.data() < b.data(); });
    const partition::PhysicalPartition* covered = container.partitions.partitions().data();
    for (auto& run : runs) {
        const auto* end = std::max(covered, run.data() + run.size());
        run = {std::max(covered, run.data()), end};
        covered = end;
    }
    std::erase_if(runs, [](auto run) { return run.empty(); });
    return ranges;
}

ItemRanges ranges_within(ItemRanges ranges, const store::KeyRange& bounds) {
    for (store::KeyRange& keys : ranges.keys)
        keys = {std::max(keys.begin, bounds.begin), std::min(keys.end, bounds.end)};
    std::erase_if(ranges.keys, [](const store::KeyRange& keys) { return keys.begin >= keys.end; });
    return ranges;
}

planner::Route fan_out() {
    return {.kind = RouteKind::FanOut, .targets = {planner::Target{}}};
}

}  // namespace orrery::executor
