#pragma once

#include <vector>

#include "store/tiles/directory.h"

namespace orrery::store::tiles {

/// Replaces the tiles of each of `spans`, and their overrides, by new ones built from the items, on every core.
void rebuild(StoreTransaction& transaction, const ContainerDescription& container, std::vector<TileSpan> spans);

/// Moves the overrides of each of `spans` into the tile's delta. Where that would grow too large, it rebuilds the tile.
void fold_into_deltas(StoreTransaction& transaction, const ContainerDescription& container,
                      std::vector<TileSpan> spans);

/// Gives a container that has no tiles its first ones, if its policy allows and it has enough items to gain by them.
void build_first_tiles(StoreTransaction& transaction, const ContainerDescription& container);

void drop_tiles(StoreTransaction& transaction, const ContainerDescription& container);

}  // namespace orrery::store::tiles
