#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace orrery::partition {

/// The effective keys from `begin` up to but not including `end`, as raw bytes. The default is every key.
struct Range {
    /// The range of all keys under the effective key of a full key or a prefix. No level starts with the byte FF, so
    /// appending it gives an upper bound.
    static Range under(std::string_view effective_key) {
        return {std::string(effective_key), std::string(effective_key) + '\xFF'};
    }

    bool empty() const { return begin >= end; }
    bool contains(std::string_view effective_key) const { return begin <= effective_key && effective_key < end; }
    bool contains(const Range& other) const { return begin <= other.begin && other.end <= end; }
    bool overlaps(const Range& other) const { return std::max(begin, other.begin) < std::min(end, other.end); }
    /// The result is `empty()` if the two ranges do not overlap.
    Range intersection(const Range& other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }

    auto operator<=>(const Range&) const = default;

    std::string begin{};
    std::string end = "\xFF";
};

}  // namespace orrery::partition
