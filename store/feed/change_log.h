#pragma once

// KeySpace::Changes finds rows by the position of their last write. An entry stands for a run of neighbouring rows
// that one commit wrote, so that an import adds next to nothing:
//
//   container number | position | last key of the run  ->  timestamp | count | first key of the run
//
// The run is those rows between the two keys that still have this position, and `count` says how many they are. Both
// keys are without their container number, and the first is left out when it is the last.

#include <cstdint>
#include <string>
#include <string_view>

#include "store/format/key_layout.h"
#include "store/format/row_change.h"

namespace orrery::store {

/// Where the entries of one commit begin, in KeySpace::Changes and KeySpace::History.
std::string commit_prefix(std::string_view container_prefix, CommitPosition position);
inline constexpr std::size_t commit_prefix_size = container_prefix_size + sizeof(CommitPosition);

struct ChangeRun {
    static constexpr std::size_t min_value_size = sizeof(Seconds) + sizeof(std::uint32_t);

    static ChangeRun decode(const StoreEntry& entry);

    /// The item keys from the first to the last.
    KeyRange keys() const { return {first, last + '\0'}; }

    CommitPosition position = 0;
    Seconds timestamp = 0;
    std::uint32_t count = 0;
    std::string first{};
    std::string last{};
};

/// Keeps KeySpace::Changes in step with the rows that one transaction changes.
class ChangeLog {
public:
    /// `scope`, which is borrowed, is a prefix of all the keys of every run that may be met.
    ChangeLog(StoreTransaction& transaction, std::string_view scope, Seconds now)
        : transaction_(transaction), scope_(scope), open_run_{.position = transaction.position(), .timestamp = now} {}

    /// `follows_last` says that no row lies between this one and the last that was stored.
    void record(const RowChange& change, bool follows_last);
    /// Writes what is pending.
    void flush();

private:
    void add(std::string_view key, bool follows_last);
    /// Adds `step` to the count of the run that covers `key`.
    void adjust(CommitPosition position, std::string_view key, int step);
    void save(const ChangeRun& run);

    StoreTransaction& transaction_;
    std::string_view scope_;
    ChangeRun open_run_;  ///< Its `last` is the highest key so far, also once it has been written.
};

}  // namespace orrery::store
