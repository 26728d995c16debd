#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/feed/change_log.h"
#include "store/format/container_description.h"
#include "store/tiles/override_log.h"
#include "store/write/logical_partition.h"
#include "store/write/row_finder.h"

namespace orrery::store {

/// The transaction that a writer works in. All of it is borrowed.
struct WriteContext {
    StoreTransaction& transaction;
    const ContainerDescription& container;
    /// The partition prefix that the transaction is confined to; empty for none.
    std::string_view scope;
    bool has_global_transactions;
    Seconds now;
};

/// What is left to do once a transaction has committed.
struct Aftermath {
    std::vector<partition::PartitionId> overgrown_partitions;  ///< They seem to have outgrown their limit.
    std::vector<std::string> overridden_tiles;                 ///< By their keys.
};

/// Changes the rows of a container, and with them everything that is derived from rows. Enforces no rule.
class RowWriter {
public:
    explicit RowWriter(const WriteContext& context);

    /// The row at `key`, expired or not, copied into `room`.
    std::optional<StoredItem> find(std::string_view key, std::string& room) { return finder_.find(key, room); }
    /// Of the logical partition that `key` lies in.
    const PartitionSize& partition_size(std::string_view key);
    std::uint64_t new_rid_number();

    /// The one point that every stored or erased row passes. `change.before` must be what `find` gives.
    void apply(const RowChange& change);

    /// Writes what is pending, and must come before the commit.
    Aftermath finish();

private:
    void move_claims(const RowChange& change);
    void move_expiry(const RowChange& change);
    void add_growth(const RowChange& change);
    std::int64_t sampled(std::int64_t growth) const;

    WriteContext context_;
    RowFinder finder_;
    LogicalPartition partition_;
    ChangeLog changes_;
    tiles::OverrideLog overrides_;
    std::uint32_t history_entries_ = 0;
    std::optional<std::int64_t> last_rid_;
    std::map<partition::PartitionId, std::int64_t> growth_;
};

}  // namespace orrery::store
