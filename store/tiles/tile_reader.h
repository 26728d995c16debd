#pragma once

#include <memory>
#include <vector>

#include "store/format/container_description.h"
#include "store/format/stored_item.h"
#include "store/tiles/delta.h"

namespace orrery::store::tiles {

class Upkeep;

/// Some of the items in a range of keys, and where to read them. Each item of the range is in exactly one part.
struct Part {
    enum class Kind : std::uint8_t {
        Rows,        ///< All of them, from KeySpace::Items.
        Tile,        ///< Those that have not changed since their tile was built.
        Delta,       ///< Those that are current in the tile's delta. It follows the Tile part of the same keys.
        Overridden,  ///< Those whose keys are in KeySpace::Overrides. It follows the other parts of the same keys.
    };

    KeyRange keys;
    Kind kind = Kind::Rows;
    bool has_delta = false;      ///< Whether the same keys have a Delta part.
    bool has_overrides = false;  ///< Whether they have an Overridden part.
    bool is_at_edge = false;     ///< Whether its tile may also hold rows outside the range that was listed.
};

/// Appends the parts of `keys`, cut where tiles end. Returns false, having appended nothing, if the container has no
/// tiles. It tells `upkeep` of each tile that is not the only part of its keys.
bool list_parts(const StoreSnapshot& snapshot, const ContainerDescription& container, KeyRange keys,
                std::vector<Part>& parts, Upkeep& upkeep);

/// One thread's way through Tile and Delta parts: their columns, and the items behind their rows. What it returns is
/// borrowed until it opens another part, unless it says otherwise.
class TileReader : private SectionCheck {
public:
    /// All three must outlive the reader.
    TileReader(const StoreSnapshot& snapshot, const ContainerDescription& container, Upkeep& upkeep);
    TileReader(const TileReader&) = delete;
    TileReader& operator=(const TileReader&) = delete;

    void open(const Part& part);
    const Tile& tile() const { return tile_; }

    /// The rows that belong to the open part and have not expired, in order.
    json::Selection live_rows(Seconds now, json::Arena& arena);

    /// Both are borrowed until the next call of either. Rows in ascending order cost least.
    std::string_view key(std::size_t row) { return keys_.key(row); }
    StoredItem fetch(std::size_t row);

    /// Opens the tile's search index of this identity in a TextIndex or a VectorIndex. One that is missing is damaged.
    template <typename SearchIndex>
    void open_search_index(std::uint64_t identity, SearchIndex& index) const {
        index.open(find_search_index(identity), this);
    }

    /// The number of different items fetched since the last call.
    std::uint64_t take_fetch_count();

private:
    static constexpr std::size_t no_row = max_tile_rows;

    bool passes(std::string_view bytes, std::uint64_t checksum) const override;
    [[noreturn]] void refuse_tile() const;
    Delta open_delta() const;
    std::string_view find_search_index(std::uint64_t identity) const;

    const StoreSnapshot& snapshot_;
    const ContainerDescription& container_;
    Upkeep& upkeep_;
    const KeyRange item_keys_;
    const std::unique_ptr<StoreCursor> tile_cursor_;

    const Part* part_ = nullptr;
    std::string_view tile_key_;
    Tile tile_;
    KeyReader keys_;

    std::unique_ptr<StoreCursor> item_cursor_;
    std::size_t fetched_row_ = no_row;
    StoreEntry fetched_;
    RowBits ever_fetched_;
    std::uint64_t fetch_count_ = 0;
};

}  // namespace orrery::store::tiles
