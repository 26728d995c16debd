#pragma once

// How a resource's state holds its provisioned throughput.

#include <optional>

#include "orrery/properties.h"
#include "store/catalog/resource.h"

namespace orrery::store {

/// The throughput that a database offers, or that a container uses.
std::optional<Throughput> throughput_of(const Resource& resource);
/// Whether a container's throughput is its database's.
bool shares_throughput(const Resource& container);
Json with_throughput(const Json& state, Throughput throughput, bool is_shared);

}  // namespace orrery::store
