#pragma once

// Which tile covers which items.
//
// A container has either no tiles, or tiles whose ranges cover all of its keys. A tile is stored under the greatest key
// of its range. An item that has been written or deleted since its tile was built has its key in KeySpace::Overrides,
// until upkeep folds it into the tile's delta or rebuilds the tile. For such a key, neither of them is to be believed.

#include <optional>
#include <string>

#include "core/indexing/path_rules.h"
#include "store/format/container_description.h"
#include "store/format/scan.h"
#include "store/tiles/tile.h"

namespace orrery::store::tiles {

/// The items that a tile covers.
struct TileSpan {
    /// `last_key` is the tile's key in the store.
    TileSpan(std::string_view first_key, std::string_view last_key)
        : keys{std::string(first_key), std::string(last_key) + '\0'} {}

    std::string_view last_key() const { return std::string_view(keys.end).substr(0, keys.end.size() - 1); }

    KeyRange keys;
};

/// The keys of a container's tiles, from the one that covers `item_key` on.
inline KeyRange tiles_from(std::string_view item_key, const ContainerDescription& container) {
    return {std::string(item_key), container.layout.item_keys().end + '\0'};
}

/// Where the tile under `tile_key` begins, as the keys of the tiles before it show.
inline std::string first_key_of(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                std::string_view tile_key) {
    std::string first = container.layout.item_keys().begin;
    for_each_entry(snapshot, KeySpace::Tiles, {first, std::string(tile_key)},
                   [&](const StoreEntry& earlier) { first.assign(earlier.key) += '\0'; });
    return first;
}

/// Calls `visit(span, tile)` for each tile that covers some of `items`, in order. `visit` must not write.
template <typename Visit>
void for_each_tile(const StoreSnapshot& snapshot, const ContainerDescription& container, const KeyRange& items,
                   Visit visit) {
    const KeyRange tiles = tiles_from(items.begin, container);
    const auto cursor = snapshot.scan(KeySpace::Tiles, tiles.begin, tiles.end);
    for (StoreEntry entry; cursor->next(entry);) {
        const Tile tile(entry.value);
        const std::string_view last = entry.key;
        visit(tile.is_readable() ? TileSpan(tile.first_key(), last)
                                 : TileSpan(first_key_of(snapshot, container, last), last),
              tile);
        if (entry.key >= items.end) return;
    }
}

/// Empty if the container has no tiles.
inline std::optional<TileSpan> find_tile(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                         std::string_view item_key) {
    std::optional<TileSpan> found;
    for_each_tile(snapshot, container, {std::string(item_key), {}},
                  [&](TileSpan span, const Tile&) { found = std::move(span); });
    return found;
}

inline json::Value definition_of(const ContainerDescription& container) {
    return json::view(container.properties.definition);
}

inline bool may_have_tiles(const ContainerDescription& container) {
    return indexing::PathRules::indexes_anything(definition_of(container).member("indexingPolicy"));
}

}  // namespace orrery::store::tiles
