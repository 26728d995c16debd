#pragma once

#include "tools/advisor/outlook.h"
#include "tools/advisor/sample.h"

namespace orrery::advisor {

/// A value that fewer items share says too little about its share of the data.
inline constexpr std::size_t min_evidence = 5;

/// A sample, and what it is to become. Borrows both.
struct Projection {
    /// Throws Error{BadRequest} for an outlook that no container can meet or that names a property of no item.
    Projection(const Sample& items, const Outlook& expectations);

    /// The property at `path`. Throws Error{BadRequest} if no item has a value there.
    const Property& property(const partition::KeyPath& path) const;

    std::int64_t logical_limit() const { return outlook.container.max_logical_partition_bytes; }
    std::int64_t physical_limit() const { return outlook.container.max_physical_partition_bytes; }
    double mean_item_size() const { return static_cast<double>(sample.bytes) / static_cast<double>(sample.size()); }
    /// Of all the writes, in RU/s; 0 if their rate is unknown.
    double write_load() const { return static_cast<double>(outlook.writes_per_second.value_or(0)) * write_charge; }

    const Sample& sample;
    const Outlook& outlook;
    std::int64_t bytes;   ///< The expected size, and no less than the sample's.
    double scale;         ///< The bytes that each byte of the sample stands for.
    double write_charge;  ///< Of creating an average item.
    std::size_t initial_partitions = 1;
    std::vector<const Property*> more_of;
};

}  // namespace orrery::advisor
