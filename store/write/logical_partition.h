#pragma once

// The size of a logical partition, and its index by `_rid`. Most partitions hold a few items, so both are found by
// scanning the rows. A partition that outgrows `max_small_partition_items` has these entries until it is empty again:
//
//   KeySpace::Usage        partition prefix               ->  PartitionSize
//   KeySpace::ResourceIds  partition prefix | rid number  ->  the rest of the item's key

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/format/row_change.h"

namespace orrery::store {

inline constexpr std::int64_t max_small_partition_items = 16;

/// Expired items count until they are purged.
struct PartitionSize {
    std::int64_t items = 0;
    std::int64_t bytes = 0;

    bool operator==(const PartitionSize&) const = default;
};

/// Keeps the entries of one logical partition at a time in step with its rows.
class LogicalPartition {
public:
    explicit LogicalPartition(StoreTransaction& transaction) : transaction_(transaction) {}

    /// Switches to the partition with this prefix. `known_empty` skips the read of its size.
    void open(std::string_view prefix, bool known_empty);
    const PartitionSize& size() const { return size_; }
    /// Call this after the row has been stored or erased.
    void record(const RowChange& change);
    /// Stores the size of the open partition, if it is large and has changed.
    void close();

private:
    void index(std::string_view item_key, std::uint64_t rid_number);
    void index_every_row();

    StoreTransaction& transaction_;
    std::string prefix_;
    PartitionSize size_;
    bool is_large_ = false;
    bool changed_ = false;
};

/// Whether the partition holds at least `count` items. `count` must exceed `max_small_partition_items`, because only
/// the stored size is read.
bool holds_at_least(const StoreSnapshot& snapshot, std::string_view partition_prefix, std::int64_t count);

std::string rid_key(std::string_view partition_prefix, std::uint64_t rid_number);

/// Finds the key of the row with this rid number in a logical partition. Its item may have expired.
std::optional<std::string> find_key_by_rid(const StoreSnapshot& snapshot, std::string_view partition_prefix,
                                           std::uint64_t rid_number);

}  // namespace orrery::store
