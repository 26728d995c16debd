#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "store/backends/mongodb/client/session.h"
#include "store/backends/mongodb/placement.h"

namespace orrery::store::mongodb {

/// Values by key, within one key space. An empty optional means that the key is absent or erased.
using Entries = std::map<std::string, std::optional<std::string>, std::less<>>;

/// A transaction's read cache. It holds entries as they were when the transaction began, so each is read only once.
class TransactionReads {
public:
    explicit TransactionReads(Session& session) : session_(session) {}

    /// Prefetches all entries of these logical partitions, skipping those that turn out to be large. Most are small,
    /// and a transaction on them then needs no other read.
    void fetch_partitions(std::span<const std::string> partition_prefixes);

    const std::optional<std::string>& get(KeySpace space, std::string_view key, const std::string& shard_key);
    /// Whether it is known, without a round trip, that there is no such entry.
    bool knows_absent(KeySpace space, std::string_view key, const std::string& shard_key) const;

    /// Reads up to `limit` entries of `range` from the key `from` on. Returns the key up to which `known` is complete.
    std::string fetch(const PlacedRange& range, std::string_view from, std::int64_t limit);
    const Entries& known(KeySpace space) const { return entries_[static_cast<std::size_t>(space)]; }

private:
    /// Returns the end of the fetched range that holds `key`, or null if none does.
    const std::string* end_of_fetched(KeySpace space, std::string_view key) const;
    /// Caches the entry of a document, and returns its key.
    const std::string& keep(Field document);

    Session& session_;
    Entries entries_[key_space_count];
    std::map<std::string, std::string, std::less<>>
        fetched_[key_space_count];  ///< The ends of disjoint ranges, by start.
    std::size_t bytes_ = 0;
    std::set<std::string> whole_partitions_;  ///< The shard keys whose entries are all cached.
};

}  // namespace orrery::store::mongodb
