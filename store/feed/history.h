#pragma once

// KeySpace::History has every version and delete of a container that retains them:
//
//   container number | position | number within the commit | effective partition key | id  ->  HistoryHeader | row

#include <cstdint>
#include <string_view>

#include "store/format/container_description.h"
#include "store/format/row_change.h"

namespace orrery::store {

/// These values are stored, so they must not change.
enum class Operation : std::uint8_t { Create, Replace, Delete, Expire };

struct [[gnu::packed]] HistoryHeader {
    Operation operation;
    Seconds timestamp;
    CommitPosition previous_position;  ///< The position of the previous version, or 0 for a create.
};

/// A decoded entry, whose views are borrowed from the store.
struct HistoryEntry {
    static HistoryEntry decode(const StoreEntry& entry);

    bool is_retained(const ContainerDescription& container, Seconds now) const;

    CommitPosition position;
    std::string_view key_in_container;  ///< The effective partition key, then the id.
    HistoryHeader header;
    StoredItem item;  ///< The version that was written, or the one that was erased.
};

/// Records a change. `number` orders the changes within the transaction.
void append_history(StoreTransaction& transaction, const RowChange& change, std::uint32_t number, Seconds now);

/// Whether the oldest entry is past its retention.
bool has_outdated_history(const StoreSnapshot& snapshot, const ContainerDescription& container, Seconds now);

/// Erases the oldest entries, up to `limit` of them, while they are past their retention.
void trim_history(StoreTransaction& transaction, const ContainerDescription& container, Seconds now, std::size_t limit);

}  // namespace orrery::store
