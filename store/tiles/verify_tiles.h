#pragma once

#include <string>
#include <vector>

#include "store/format/container_description.h"

namespace orrery::store::tiles {

/// The ways in which a container's tiles disagree with its items, whose rows must all be readable.
std::vector<std::string> verify_tiles(const StoreSnapshot& snapshot, const ContainerDescription& container);

}  // namespace orrery::store::tiles
