#pragma once

#include <cstdint>
#include <string_view>

namespace orrery::support {

/// XXH3, which is the same on every machine and in every release. It is no defence against chosen collisions.
std::uint64_t quick_hash(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace orrery::support
