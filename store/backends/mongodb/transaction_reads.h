#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "store/backends/mongodb/placement.h"
#include "store/backends/mongodb/session.h"

namespace orrery::store::mongodb {

/// Values by key, within one key space. An empty one stands for a key that has none.
using Entries = std::map<std::string, std::optional<std::string>, std::less<>>;

/// The entries as they were when a transaction began. Everything that is read is kept, to be read only once.
class TransactionReads {
public:
    explicit TransactionReads(Session& session) : session_(session) {}

    /// Reads all the entries of these logical partitions together, passing over those that prove large. Most are
    /// small, and a transaction on them then makes no other read.
    void fetch_partitions(std::span<const std::string> partition_prefixes);

    const std::optional<std::string>& get(KeySpace space, std::string_view key, const std::string& shard_key);
    /// Whether it is known, without a round trip, that there is no such entry.
    bool knows_absent(KeySpace space, std::string_view key, const std::string& shard_key) const;

    /// Reads up to `limit` entries of `range` from the key `from` on, and returns the key before which `known` now has
    /// them all.
    std::string fetch(const PlacedRange& range, std::string_view from, std::int64_t limit);
    const Entries& known(KeySpace space) const { return entries_[static_cast<std::size_t>(space)]; }

private:
    /// Null unless `key` is in a range that has been fetched.
    const std::string* end_of_fetched(KeySpace space, std::string_view key) const;
    /// Returns the key.
    const std::string& keep(Field document);

    Session& session_;
    Entries entries_[key_space_count];
    std::map<std::string, std::string, std::less<>>
        fetched_[key_space_count];  ///< The ends of disjoint ranges, by start.
    std::size_t bytes_ = 0;
    std::set<std::string> whole_partitions_;  ///< The shard keys of which every entry is known.
};

}  // namespace orrery::store::mongodb
