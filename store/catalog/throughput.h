#pragma once

// The rules for provisioned throughput, and how a resource's state holds it.

#include <cstddef>
#include <optional>

#include "orrery/properties.h"
#include "store/catalog/resource.h"

namespace orrery::store {

inline constexpr std::size_t max_containers_sharing_throughput = 25;
/// Request units per second, for a physical partition and so for a logical one.
inline constexpr std::int64_t max_units_per_partition = 10'000;

/// Throws Error{BadRequest} for an amount that the service does not sell.
void check_throughput(Throughput throughput);

/// The fewest physical partitions that can serve `throughput`.
std::size_t partitions_needed(Throughput throughput);
/// Those of a new container. One with manual throughput of its own gets room to grow.
std::size_t initial_partitions(Throughput throughput, bool is_shared);

/// That of a database, or that which a container uses.
std::optional<Throughput> throughput_of(const Resource& resource);
/// Whether a container's throughput is its database's.
bool shares_throughput(const Resource& container);
Json with_throughput(const Json& state, Throughput throughput, bool is_shared);

}  // namespace orrery::store
