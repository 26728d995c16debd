#include "core/support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace orrery::support {

std::uint64_t quick_hash(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace orrery::support
