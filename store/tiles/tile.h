#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/indexing/column_path.h"
#include "orrery/item_store.h"
#include "store/tiles/column.h"

namespace orrery::store::tiles {

/// `head` is a tile up to the end of its header.
std::uint64_t checksum_of_head(std::string_view head);

/// A view of a value of KeySpace::Tiles, borrowed from the store.
class Tile {
public:
    Tile() = default;
    /// Without `check`, the parts after the header are believed, so the caller must have asked `is_sound`.
    explicit Tile(std::string_view stored, const SectionCheck* check = nullptr);

    /// Whether it is in this release's format, and its header is undamaged. If not, only `is_sound` may be called.
    bool is_readable() const { return is_readable_; }
    /// Whether it is readable, and every part matches its checksum.
    bool is_sound() const;

    /// The least item key that belongs to this tile. The greatest is the tile's own key in the store.
    std::string_view first_key() const { return first_key_; }
    const TileHeader& header() const { return header_; }
    std::size_t row_count() const { return header_.row_count; }
    std::string_view stored() const { return stored_; }

    /// Any path has a column, if only an opaque one, as a damaged column is. `entry_count` is the number of rows or,
    /// below an array, of its elements, where the array itself must not be opaque. The result may borrow from `room`.
    Column column(const ColumnPath& path, std::size_t entry_count, Column::Room& room) const;

    /// The bytes of a search index, whose reader checks them. Empty if the tile lacks it, or cannot tell for damage.
    std::string_view search_index(std::uint64_t identity) const;
    std::size_t search_index_count() const;
    SearchEntry search_entry(std::size_t index) const;

private:
    friend class KeyReader;

    bool passes(Section section) const {
        return check_ == nullptr || check_->passes(bytes_of(section), section.checksum);
    }
    std::string_view bytes_of(Section section) const { return stored_.substr(section.at, section.size); }
    Section column_section(std::size_t index) const;
    /// The places in the residue that have this hash.
    std::pair<std::size_t, std::size_t> find_in_residue(std::uint64_t hash) const;

    std::string_view stored_;
    std::string_view first_key_;
    bool is_readable_ = false;
    TileHeader header_{};
    const SectionCheck* check_ = nullptr;
};

/// Throws the error for a tile that cannot answer a query.
[[noreturn]] void refuse_as_damaged();

/// Reads the item keys of a tile's rows, which are in order. Moving forwards is quickest.
class KeyReader {
public:
    void open(const Tile& tile) {
        tile_ = &tile;
        next_row_ = 0;
        is_checked_ = false;
    }

    /// Borrowed until the next call.
    std::string_view key(std::size_t row);
    /// The first row whose key is not less than `key`, or the row count.
    std::size_t lower_bound(std::string_view key);
    /// The row that has `wanted`, if there is one.
    std::optional<std::size_t> find(std::string_view wanted) {
        const std::size_t row = lower_bound(wanted);
        return row < tile_->row_count() && key(row) == wanted ? std::optional(row) : std::nullopt;
    }

private:
    const char* block(std::size_t number);

    const Tile* tile_ = nullptr;
    bool is_checked_ = false;
    std::size_t next_row_ = 0;  ///< `key_` holds the key of the row before this.
    const char* next_entry_ = nullptr;
    std::size_t key_size_ = 0;
    std::array<char, max_store_key_size> key_;
};

}  // namespace orrery::store::tiles
