#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "store/format/container_description.h"
#include "store/format/stored_item.h"
#include "store/tiles/row_set.h"
#include "store/tiles/tile.h"

namespace orrery::store::tiles {

/// One thread's way through a container's tiles: their columns, the items behind their rows, and the items that
/// override them. What it returns is borrowed until it opens another tile, unless it says otherwise.
class TileReader {
public:
    using ColumnNumber = std::size_t;

    /// A key that has been written or deleted since the tile was built.
    struct Override {
        std::string key;
        std::size_t next_row;  ///< The first row of the tile whose key is not less.
    };

    /// Both must outlive the reader.
    TileReader(const StoreSnapshot& snapshot, const ContainerDescription& container);
    TileReader(const TileReader&) = delete;
    TileReader& operator=(const TileReader&) = delete;

    /// Columns are numbered from 0, in the order in which they are added.
    ColumnNumber add_column(ColumnPath path);

    /// Turns to the tile that speaks for all of `keys`. False if it is in another format, and so cannot be read.
    bool open(const KeyRange& keys, Seconds now);
    /// The tile's key in the store.
    std::string_view tile_key() const { return tile_key_; }

    /// The rows within the keys that are neither overridden nor expired.
    const RowSet& live_rows() const { return live_rows_; }
    /// Within the keys, in order.
    const std::vector<Override>& overrides() const { return overrides_; }

    const Column& column(ColumnNumber number) {
        Source& source = *columns_[number];
        if (source.opening != openings_) [[unlikely]]
            load(source);
        return source.column;
    }
    /// Stands in for the tile's own column, until another tile is opened.
    void set_column(ColumnNumber number, const Column& column) {
        columns_[number]->column = column;
        columns_[number]->opening = openings_;
    }
    /// Those of `candidates` whose code lies in one of `ranges`, which are disjoint; below an array, any of whose do.
    RowSet rows_with(ColumnNumber number, std::span<const CodeRange> ranges, const RowSet& candidates);
    /// Whether `rows_with` has had to look past the dictionaries of this tile.
    bool has_read_codes() const { return has_read_codes_; }

    std::uint64_t rid_number(std::size_t row);

    /// Both are borrowed until the next call of either. Rows in ascending order cost least.
    std::string_view key(std::size_t row) { return keys_.key(row); }
    StoreEntry fetch(std::size_t row);

    /// The number of items fetched since the last call.
    std::uint64_t take_fetch_count() { return std::exchange(fetch_count_, 0); }

private:
    struct Source {
        ColumnPath path;
        bool is_in_tiles = true;
        std::uint64_t opening = 0;  ///< The one that `column` belongs to.
        Column column{};
        Tile::CodeBuffer room{};
    };

    void load(Source& source) const;
    void find_live_rows(const KeyRange& keys, Seconds now);

    const StoreSnapshot& snapshot_;
    const KeyRange item_keys_;
    const std::unique_ptr<StoreCursor> tile_cursor_;
    const std::unique_ptr<StoreCursor> override_cursor_;
    std::vector<std::unique_ptr<Source>> columns_;
    Source rid_numbers_{ColumnPath::rid_number()};

    std::uint64_t openings_ = 0;
    std::string_view tile_key_;
    Tile tile_;
    KeyReader keys_;
    RowSet live_rows_;
    bool has_read_codes_ = false;
    std::vector<Override> overrides_;

    std::unique_ptr<StoreCursor> item_cursor_;
    std::size_t fetched_row_ = RowSet::none;
    StoreEntry fetched_;
    std::uint64_t fetch_count_ = 0;
};

}  // namespace orrery::store::tiles
