#pragma once

// A tile's *delta* is a small tile of its own with the items that have been written since it was built. It spares
// queries from looking each of them up, and costs far less than a rebuild.
//
//   a bit for each row of the tile that is out of date | the small tile
//
// Deltas are kept in KeySpace::Tiles, after all of the container's tiles.

#include <array>
#include <bit>
#include <optional>

#include "core/support/hash.h"
#include "store/format/container_description.h"
#include "store/tiles/tile.h"

namespace orrery::store::tiles {

/// A bit for each row of a tile.
struct RowBits {
    bool contains(std::size_t row) const { return (words[row / 64] >> row % 64 & 1) != 0; }
    void insert(std::size_t row) { words[row / 64] |= std::uint64_t{1} << row % 64; }
    std::size_t size() const {
        std::size_t count = 0;
        for (const std::uint64_t word : words) count += static_cast<std::size_t>(std::popcount(word));
        return count;
    }

    std::array<std::uint64_t, max_tile_rows / 64> words{};
};

inline KeyRange delta_keys(const ContainerDescription& container) {
    return KeyRange::under(container.layout.prefix() + "\xFF\x01");
}

/// The key of the delta of the tile that is stored under `tile_key`.
inline std::string delta_key(const ContainerDescription& container, std::string_view tile_key) {
    std::string key = container.layout.prefix() + "\xFF\x01";
    bytes::append(key, support::quick_hash(tile_key));
    return key;
}

/// A view of a stored delta.
struct Delta {
    /// The tile must be readable, since one in another format may have been rebuilt without regard to its delta.
    static std::optional<Delta> find(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                     std::string_view tile_key) {
        const std::optional<std::string_view> stored = snapshot.get(KeySpace::Tiles, delta_key(container, tile_key));
        if (!stored) return std::nullopt;
        if (stored->size() < sizeof(RowBits)) return Delta{};
        return Delta{bytes::load<RowBits>(stored->data()), Tile(stored->substr(sizeof(RowBits)))};
    }

    RowBits outdated;
    Tile tile;
};

}  // namespace orrery::store::tiles
