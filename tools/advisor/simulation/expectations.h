#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/partition/key_definition.h"
#include "orrery/properties.h"
#include "tools/advisor/simulation/key.h"

namespace orrery::advisor {

/// What the user expects of the container.
struct Expectations {
    /// The key that the items have today. It has no sources if they have none.
    Key current_key() const {
        Key key;
        for (const std::string& path : container.partition_key) key.sources.push_back(partition::KeyPath::parse(path));
        return key;
    }

    /// The container's unique keys, policies and partition limits. The partition key is set only if it has one today.
    ContainerProperties container{};
    /// The size in bytes. The default is that of ten full physical partitions.
    std::optional<std::uint64_t> expected_size{};
    /// As the container grows, these properties gain new values, each with about as much data as a value has today.
    /// Other properties keep their values, and each value gains data.
    std::vector<partition::KeyPath> more_of{};
    std::optional<std::uint64_t> writes_per_second{};
    /// This decides how many physical partitions the container starts with. The default is what the writes need.
    std::optional<Throughput> throughput{};
    /// What the container has today. The default throughput is no less.
    std::optional<Throughput> current_throughput{};
    /// How the advice names the inputs that it lacks.
    std::string queries_input = "--queries";
    std::string write_rate_input = "--write-rate";
};

}  // namespace orrery::advisor
