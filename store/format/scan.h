#pragma once

// Helpers that iterate over a range of keys.

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "orrery/item_store.h"
#include "store/format/key_layout.h"

namespace orrery::store {

inline constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// Calls `visit(entry)` for the first `limit` entries, and returns how many there were. `visit` must not write.
template <typename Visit>
std::size_t for_each_entry(const StoreSnapshot& snapshot, KeySpace space, const KeyRange& range, Visit visit,
                           std::size_t limit = no_limit) {
    if (range.begin >= range.end) return 0;
    const auto cursor = snapshot.scan(space, range.begin, range.end);
    std::size_t count = 0;
    for (StoreEntry entry; count < limit && cursor->next(entry); ++count) visit(entry);
    return count;
}

inline std::size_t count_entries(const StoreSnapshot& snapshot, KeySpace space, const KeyRange& range,
                                 std::size_t limit = no_limit) {
    return for_each_entry(snapshot, space, range, [](const StoreEntry&) {}, limit);
}

/// Returns the first keys of `range`, up to `limit` of them, and advances the range past them.
inline std::vector<std::string> take_keys(const StoreSnapshot& snapshot, KeySpace space, KeyRange& range,
                                          std::size_t limit = 1000) {
    std::vector<std::string> keys;
    for_each_entry(snapshot, space, range, [&](const StoreEntry& entry) { keys.emplace_back(entry.key); }, limit);
    if (!keys.empty()) range.begin = keys.back() + '\0';
    return keys;
}

/// Calls `visit(key)` for every key. The keys are copied in batches, so `visit` may write.
template <typename Visit>
void for_each_key(StoreTransaction& transaction, KeySpace space, KeyRange range, Visit visit) {
    for (std::vector<std::string> keys; !(keys = take_keys(transaction, space, range)).empty();) {
        for (const std::string& key : keys) visit(key);
    }
}

}  // namespace orrery::store
