#pragma once

#include <cstddef>

namespace orrery::support {

/// The bytes that one prefetch brings in.
inline constexpr std::size_t cache_line = 64;

}  // namespace orrery::support
