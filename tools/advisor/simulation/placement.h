#pragma once

// Where the sample's items would lie under one key, at the expected size.
//
// The items are laid end to end in the order of their effective keys, each stretched by the projection's scale. A key
// prefix is then a stretch of that line of bytes, and so is a physical partition.

#include <span>
#include <vector>

#include "tools/advisor/key.h"
#include "tools/advisor/projection.h"

namespace orrery::advisor {

/// The hash of a synthetic level, given those of its two sources.
Hash synthetic_hash(const Key& key, Hash first, Hash second);

/// The items that share a key prefix.
struct Prefix {
    std::size_t items() const { return end - begin; }

    std::uint32_t begin;  ///< Positions in key order.
    std::uint32_t end;
    /// Whether growth brings more prefixes like this one, in place of making it bigger. Its stretch is then theirs too.
    bool multiplies;
};

class Placement {
public:
    /// Borrows both.
    Placement(const Projection& projection, const Key& key);
    Placement(const Placement&) = delete;

    std::size_t levels() const { return columns_.size(); }
    const Column& column(std::size_t level) const { return *columns_[level]; }
    /// Those of `length` levels, in key order. The longest are the logical partitions.
    std::span<const Prefix> prefixes(std::size_t length) const { return prefixes_[length]; }
    std::span<const ItemNumber> items_of(const Prefix& prefix) const {
        return std::span(order_).subspan(prefix.begin, prefix.items());
    }
    Hash hash_at(const Prefix& prefix, std::size_t level) const { return column(level).hash(order_[prefix.begin]); }

    /// The bytes of `prefix` itself, at the expected size.
    std::int64_t size_of(const Prefix& prefix) const;
    /// The bytes of each physical partition, in key order.
    std::vector<std::int64_t> partition_sizes() const;
    std::size_t partition_count() const { return starts_.size(); }

    /// Physical partitions, by their place in key order.
    struct Run {
        std::size_t first;
        std::size_t count;
    };
    /// Those that a query for `prefix` visits.
    Run partitions_of(const Prefix& prefix) const;

    /// Divides `amount` among the physical partitions as the stretch of `prefix` is divided.
    void spread(const Prefix& prefix, double amount, std::span<double> totals) const;

private:
    void sort_items();
    void find_prefixes(const Key& key);
    void start_partitions();
    void split(std::int64_t start, std::int64_t end, std::vector<std::int64_t>& starts) const;

    std::int64_t offset_of(std::uint32_t position) const;
    std::size_t partition_at(std::int64_t offset) const;

    const Projection& projection_;
    Column synthetic_;
    std::vector<const Column*> columns_;
    std::vector<ItemNumber> order_;
    std::vector<std::int64_t> sample_offsets_;  ///< The sample's bytes before each position.
    std::vector<std::vector<Prefix>> prefixes_;
    std::vector<std::int64_t> starts_;  ///< Of the physical partitions. An empty one starts where the next does.
};

}  // namespace orrery::advisor
