#include "engine/partition_page.h"

#include <algorithm>

#include "executor/run_plan.h"

namespace orrery::engine {
namespace {

/// The first partition of `ranges` that may hold a key past `key`, or null.
const partition::PhysicalPartition* first_partition_past(std::string_view key, const executor::ItemRanges& ranges,
                                                         const store::KeyLayout& layout) {
    for (const auto run : ranges.partitions) {
        const auto found = std::ranges::partition_point(
            run, [&](const partition::PhysicalPartition& each) { return layout.item_keys(each.range).end <= key; });
        if (found != run.end()) return &*found;
    }
    return nullptr;
}

}  // namespace

std::string narrow_to_one_partition(executor::ContainerItems& items, const executor::Paging& paging,
                                    const planner::Bindings& bindings) {
    if (items.ranges().partition_count() <= 1) return {};
    const store::KeyLayout& layout = items.view().container->layout;
    const std::string position =
        paging.token.empty() ? "" : executor::from_token(paging.token, paging.scope, bindings).position;
    const auto* current = first_partition_past(executor::item_key_in(position), items.ranges(), layout);
    if (current == nullptr) return {};

    const store::KeyRange keys = layout.item_keys(current->range);
    const auto* next = first_partition_past(keys.end, items.ranges(), layout);
    executor::ItemRanges part = executor::ranges_within(items.ranges(), keys);
    part.partitions = {std::span(current, 1)};
    items.narrow_to(std::move(part));
    if (next == nullptr) return {};
    return executor::to_token({.position = executor::position_at(layout.item_keys(next->range).begin)}, paging.scope,
                              bindings);
}

}  // namespace orrery::engine
