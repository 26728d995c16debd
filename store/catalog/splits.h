#pragma once

// Splits of physical partitions. Items are stored in order of effective key, so a split only changes the partition map.

#include <cstddef>
#include <span>

#include "store/format/container_description.h"

namespace orrery::store {

class ContainerStore;

/// Splits each of these physical partitions that is past its limit near its middle by bytes, and the halves likewise.
/// It measures on a snapshot, so writers wait only while the new map is stored.
void split_overgrown(const ContainerStore& container, std::span<const partition::PartitionId> suspects);

/// Splits partitions at the middle of their hash range until there are `count`, and stores the new map. Those that have
/// been split least often go first.
void split_until(StoreTransaction& transaction, const ContainerDescription& container, std::size_t count);

}  // namespace orrery::store
