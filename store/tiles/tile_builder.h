#pragma once

#include <span>
#include <string>
#include <string_view>

#include "orrery/item_store.h"
#include "store/tiles/tile_policy.h"

namespace orrery::store::tiles {

/// The tile for these entries of KeySpace::Items, which are in order and at most `max_tile_rows`, and whose range
/// begins at `first_key`. The same rows and policy always give the same bytes.
std::string build_tile(std::string_view first_key, std::span<const StoreEntry> rows, const TilePolicy& policy,
                       search::TextWriter& texts);

}  // namespace orrery::store::tiles
