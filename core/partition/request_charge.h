#pragma once

// The model behind every request charge. The charges are estimates: docs/containers.md gives the published figures
// that the model is fitted to. Sizes are bytes of JSON text.

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace orrery {

/// Each further 11 KB costs one more unit, so a read costs 1 unit at 1 KB and 10 at 100 KB.
inline constexpr double bytes_per_request_unit = 11 * 1024;

constexpr double read_charge(std::uint64_t size) {
    return 1 + static_cast<double>(std::max<std::uint64_t>(size, 1024) - 1024) / bytes_per_request_unit;
}

/// The charge for a create or a delete. A replace or a patch costs one of each.
constexpr double write_charge(std::uint64_t size, std::size_t unique_keys) {
    return 5 * read_charge(size) + 0.25 * static_cast<double>(unique_keys);
}

/// The charge for a query, or for a page of the change feed.
constexpr double query_charge(std::size_t partitions_visited, std::uint64_t items_read, std::uint64_t bytes_returned) {
    return 2.5 * static_cast<double>(std::max<std::size_t>(partitions_visited, 1)) +
           0.02 * static_cast<double>(items_read) + static_cast<double>(bytes_returned) / bytes_per_request_unit;
}

}  // namespace orrery
