#pragma once

// Splits of physical partitions. Items are stored in order of effective key, so a split only changes the partition map.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "store/format/container_description.h"

namespace orrery::store {

/// How one physical partition is to be split, possibly several times over.
struct SplitPlan {
    struct Child {
        std::string begin;
        std::int64_t bytes;
    };
    partition::PartitionId id;
    std::int64_t estimate;                  ///< The partition's size estimate when it was measured.
    std::vector<std::string> boundaries{};  ///< The split points, in the order in which to apply them.
    std::vector<Child> children{};          ///< With no split point, the one child only corrects the estimate.
};

/// Measures the candidates whose size estimate is past the limit, and plans to halve each by bytes until its parts fit.
/// It only reads, so that writers need not wait while a large partition is scanned.
std::vector<SplitPlan> plan_splits(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                   std::span<const partition::PartitionId> candidates);

/// Stores the new partition map and size estimates. A plan for a partition that has split meanwhile is ignored.
void apply_splits(StoreTransaction& transaction, const ContainerDescription& container,
                  std::span<const SplitPlan> plans);

/// Splits partitions at the middle of their hash range until there are `count`, and stores the new map. Those that have
/// been split least often go first.
void split_until(StoreTransaction& transaction, const ContainerDescription& container, std::size_t count);

}  // namespace orrery::store
