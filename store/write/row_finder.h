#pragma once

#include <cassert>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "store/format/key_layout.h"
#include "store/format/stored_item.h"

namespace orrery::store {

/// Looks up rows in a transaction. It remembers the gap between the last key looked up and the next stored row, and
/// answers for keys in that gap without a seek. A sorted import thus becomes a merge with the existing rows.
class RowFinder {
public:
    /// Every key must lie in `range`.
    RowFinder(StoreTransaction& transaction, KeyRange range) : transaction_(transaction), range_(std::move(range)) {}

    /// Returns the row at `key`, which it copies into `buffer`.
    std::optional<StoredItem> find(std::string_view key, std::string& buffer) {
        assert(range_.contains(key));
        if (gap_.contains(key)) return std::nullopt;
        if (!cursor_) cursor_ = transaction_.scan(KeySpace::Items, range_.begin, range_.end);
        cursor_->seek(key);
        StoreEntry entry;
        bool has_next = cursor_->next(entry);
        const bool found = has_next && entry.key == key;
        gap_.begin = key;
        if (found) {
            buffer = entry.value;
            gap_.begin += '\0';
            has_next = cursor_->next(entry);
        }
        gap_.end = has_next ? entry.key : range_.end;
        return found ? std::optional(StoredItem(buffer)) : std::nullopt;
    }

    /// Whether it is known that no row's key starts with `prefix`.
    bool knows_empty(std::string_view prefix) const { return gap_.contains(prefix) && !gap_.end.starts_with(prefix); }

    /// Call this for every row that is stored. Returns true if no row lies between it and the previous one stored.
    bool note_stored(std::string_view key) {
        const bool follows_last = key <= next_after_stored_;
        if (gap_.contains(key)) gap_.begin.assign(key) += '\0';
        next_after_stored_ = gap_.end;
        return follows_last;
    }

private:
    StoreTransaction& transaction_;
    KeyRange range_;
    std::unique_ptr<StoreCursor> cursor_;
    KeyRange gap_;  ///< A range of keys that is known to hold no row.
    std::string next_after_stored_;
};

}  // namespace orrery::store
