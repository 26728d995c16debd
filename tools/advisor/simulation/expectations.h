#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/partition/key_definition.h"
#include "orrery/properties.h"

namespace orrery::advisor {

/// What the user expects of the container.
struct Expectations {
    /// Its name, unique keys and partition limits. It has a partition key if it exists already.
    ContainerProperties container{};
    /// The size in bytes. The default is that of ten full physical partitions.
    std::optional<std::uint64_t> expected_size{};
    /// Growth brings new values of these properties, each about as large as those of today. Values of other
    /// properties get bigger.
    std::vector<partition::KeyPath> more_of{};
    std::optional<std::uint64_t> writes_per_second{};
    /// It decides how many physical partitions the container starts with. The default is what the writes need.
    std::optional<Throughput> throughput{};
};

}  // namespace orrery::advisor
