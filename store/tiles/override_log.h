#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/tiles/directory.h"

namespace orrery::store::tiles {

/// Keeps a container's tiles truthful through one transaction. A few writes to a tile are noted as overrides. Many,
/// whether they come at once or have piled up, get the tile rebuilt before the commit.
class OverrideLog {
public:
    OverrideLog(StoreTransaction& transaction, const ContainerDescription& container)
        : transaction_(transaction), container_(container) {}

    /// Call it for every row that is stored or erased. Keys in order cost least.
    void note(std::string_view item_key);
    /// Must come before the commit. Returns the keys of the tiles that were left with new overrides.
    std::vector<std::string> finish();

private:
    void leave_tile();

    StoreTransaction& transaction_;
    const ContainerDescription& container_;

    bool has_tiles_ = true;  ///< Until it is found not to.
    std::size_t untiled_writes_ = 0;
    std::optional<TileSpan> tile_;
    std::vector<std::string> keys_;  ///< Written in `tile_`, and not yet noted.
    std::vector<TileSpan> stale_;
    std::vector<std::string> overridden_;
};

}  // namespace orrery::store::tiles
