#pragma once

#include <cstdint>

namespace orrery::support {

/// 64 bits that no other thread or process will draw. Not for secrets.
std::uint64_t random_bits();

}  // namespace orrery::support
