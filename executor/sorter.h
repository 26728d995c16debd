#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executor/distinct_set.h"
#include "executor/execution.h"

namespace orrery::executor {

/// Keeps the rows with the smallest keys, which are compared as bytes and are all different. For one thread.
class Sorter {
public:
    /// A row with its key, in one allocation.
    class Entry {
    public:
        Entry(std::string_view key, json::Value row);
        std::string_view key() const { return std::string_view(bytes_).substr(0, key_size_); }
        json::Value row() const { return json::Value::decode(std::string_view(bytes_).substr(key_size_)); }
        std::size_t footprint() const { return 2 * sizeof(Entry) + bytes_.size(); }
        bool operator<(const Entry& other) const { return key() < other.key(); }

    private:
        std::string bytes_;
        std::size_t key_size_;
    };

    /// Keeps up to `limit` rows whose keys are past `floor`. With `distinct`, a row counts only under the smallest key
    /// that it is added with, even if that is not past `floor`.
    Sorter(Execution& execution, std::size_t limit, std::string_view floor, bool distinct);

    /// A key beyond which no row is wanted any longer; empty while there is none.
    std::string_view ceiling() const { return is_heap_ ? entries_.front().key() : std::string_view(); }
    /// Whether a row with this key could be kept, so that it is worth computing.
    bool wants(std::string_view key) const { return distinct_ || (key > floor_ && (!is_heap_ || key < ceiling())); }
    /// Requires `wants(key)`.
    void add(std::string_view key, json::Value row);
    /// Takes over the rows of a sorter that was made with the same arguments.
    void merge(Sorter& other);

    /// The rows in order. Nothing may be added afterwards.
    const std::vector<Entry>& finish();

private:
    void add(Entry entry);

    Execution& execution_;
    support::MemoryClaim claim_;
    std::size_t limit_;
    std::string_view floor_;
    std::optional<DistinctSet> distinct_;  ///< A row's number in it is its place in `entries_`.
    std::vector<Entry> entries_;
    bool is_heap_ = false;  ///< Once `limit_` rows are kept, with the largest on top.
};

}  // namespace orrery::executor
