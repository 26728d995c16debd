#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/json/value.h"
#include "core/partition/effective_key.h"
#include "core/partition/range.h"

namespace orrery::partition {

using PartitionId = std::uint32_t;

struct PhysicalPartition {
    PartitionId id = 0;
    Range range{};
    /// The partitions that it was split from, oldest first.
    std::vector<PartitionId> parents{};

    bool operator==(const PhysicalPartition&) const = default;
};

/// The physical partitions of a container: ordered ranges that cover every effective key exactly once.
class PartitionMap {
public:
    static constexpr std::size_t max_initial_partitions = 100'000;

    /// `count` equal ranges with the service's boundaries and the ids 0 to `count - 1`. Throws Error{BadRequest}
    /// unless `count` is from 1 to `max_initial_partitions`.
    PartitionMap(HashVersion version, std::size_t count);

    /// An array of the service's `{"id", "minInclusive", "maxExclusive", "parents"}`.
    Json to_json() const;
    /// Throws Error{BadRequest} unless the ranges cover every key exactly once.
    static PartitionMap from_json(json::Value ranges);

    std::size_t size() const { return partitions_.size(); }
    std::span<const PhysicalPartition> partitions() const { return partitions_; }

    /// The partition that holds a full key.
    const PhysicalPartition& locate(std::string_view effective_key) const;
    /// Every partition that shares a key with `range`.
    std::span<const PhysicalPartition> overlapping(const Range& range) const;
    /// Returns null if no partition has this id, as happens once it has split.
    const PhysicalPartition* find(PartitionId id) const;

    /// Replaces the partition that holds `boundary` by two with new ids, the second of which begins there, and returns
    /// them. Throws Error{BadRequest} if a partition begins there already. Invalidates references into the map.
    std::span<const PhysicalPartition, 2> split(std::string_view boundary);

    bool operator==(const PartitionMap&) const = default;

private:
    PartitionMap() = default;
    std::size_t index_of(std::string_view effective_key) const;

    std::vector<PhysicalPartition> partitions_;
    PartitionId next_id_ = 0;
};

/// A physical partition of size `bytes` splits at the logical partition boundary nearest to its middle. Returns whether
/// `later` is nearer to the middle than `earlier`. Both are byte offsets of boundaries.
constexpr bool splits_better(std::int64_t later, std::int64_t earlier, std::int64_t bytes) {
    return later - bytes / 2 < bytes / 2 - earlier;
}

}  // namespace orrery::partition
