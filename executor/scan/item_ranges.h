#pragma once

// A route, as ranges of the store's keys.

#include <vector>

#include "core/partition/partition_map.h"
#include "planner/routing/router.h"
#include "store/format/container_description.h"

namespace orrery::executor {

struct ItemRanges {
    /// Sorted and disjoint.
    std::vector<store::KeyRange> keys;
    /// Whether every range lies within one logical partition.
    bool are_narrow = false;
    /// Whether every range is the key of one item.
    bool are_points = false;
    /// The physical partitions that they touch, as sorted and disjoint runs of the container's map.
    std::vector<std::span<const partition::PhysicalPartition>> partitions;

    std::size_t partition_count() const;
};

/// The items on `route` whose effective keys lie in `scope`. An unknown component stands for some one value.
ItemRanges locate(const planner::Route& route, const store::ContainerDescription& container,
                  const partition::Range& scope);

/// Keeps only the keys within `bounds`. The partitions stay as they are.
ItemRanges ranges_within(ItemRanges ranges, const store::KeyRange& bounds);

/// The route that reads everything.
planner::Route fan_out();

}  // namespace orrery::executor
