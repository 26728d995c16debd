#pragma once

#include <string_view>

namespace orrery::store::tiles {

/// Whether `stored` is a tile in this release's format that Tile, Column and KeyReader can read safely. They trust
/// their bytes. It says nothing of the checksum, or of whether the values are those of the items.
bool is_well_formed(std::string_view stored);

}  // namespace orrery::store::tiles
