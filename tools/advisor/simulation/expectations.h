#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/partition/key_definition.h"
#include "orrery/properties.h"

namespace orrery::advisor {

/// What the user expects of the container.
struct Expectations {
    /// The container's name, unique keys and partition limits. The partition key is set only for an existing container.
    ContainerProperties container{};
    /// The size in bytes. The default is that of ten full physical partitions.
    std::optional<std::uint64_t> expected_size{};
    /// As the container grows, these properties gain new values, each with about as much data as a value has today.
    /// Other properties keep their values, and each value gains data.
    std::vector<partition::KeyPath> more_of{};
    std::optional<std::uint64_t> writes_per_second{};
    /// This decides how many physical partitions the container starts with. The default is what the writes need.
    std::optional<Throughput> throughput{};
};

}  // namespace orrery::advisor
