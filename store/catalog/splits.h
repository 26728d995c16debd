#pragma once

// Splits of physical partitions. Items are stored in order of effective key, so a split only changes the partition map.

#include <cstddef>
#include <cstdint>
#include <span>

#include "store/format/container_description.h"

namespace orrery::store {

class ContainerStore;

/// A partition of `bytes` splits between two logical partitions, as near to its middle as it can. Of two such places,
/// given by the bytes before them, says whether the later is the better.
constexpr bool splits_better(std::int64_t later, std::int64_t earlier, std::int64_t bytes) {
    return later - bytes / 2 < bytes / 2 - earlier;
}

/// Splits each of these physical partitions that is past its limit near its middle by bytes, and the halves likewise.
/// It measures on a snapshot, so writers wait only while the new map is stored.
void split_overgrown(const ContainerStore& container, std::span<const partition::PartitionId> suspects);

/// Splits partitions at the middle of their hash range until there are `count`, and stores the new map. Those that have
/// been split least often go first.
void split_until(StoreTransaction& transaction, const ContainerDescription& container, std::size_t count);

}  // namespace orrery::store
