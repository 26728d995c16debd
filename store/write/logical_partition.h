#pragma once

// What is kept about a logical partition. Most hold a few items, and those are simply read. One that has outgrown
// `max_small_partition_items` gets, until it is empty again:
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

    /// Turns to the partition with this prefix. A caller who knows that it has no rows saves it the reading.
    void open(std::string_view prefix, bool known_empty);
    const PartitionSize& size() const { return size_; }
    /// To be called once the row has changed.
    void record(const RowChange& change);
    /// Writes what is pending.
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

/// Whether the logical partition is known to hold at least `count` items, which must be more than a small one does.
bool holds_at_least(const StoreSnapshot& snapshot, std::string_view partition_prefix, std::int64_t count);

std::string rid_key(std::string_view partition_prefix, std::uint64_t rid_number);

/// The key of the row that has this rid number in a logical partition. Its item may have expired.
std::optional<std::string> find_key_by_rid(const StoreSnapshot& snapshot, std::string_view partition_prefix,
                                           std::uint64_t rid_number);

}  // namespace orrery::store
