#pragma once

#include <string_view>

#include "core/json/arena.h"
#include "planner/term.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"
#include "store/tiles/tile_reader.h"

namespace orrery::executor {

/// The item that terms are being evaluated on. Values borrow from the store or from the given arena.
class CurrentItem {
public:
    explicit CurrentItem(const store::ContainerDescription* container) : container_(container) {}

    /// Stands on a row of the store.
    void set(const StoreEntry& entry) {
        entry_ = entry;
        tile_ = nullptr;
    }
    /// Stands on a row of a tile, and fetches the item only for what the columns do not hold. The first columns of
    /// `tile` must be the plan's paths.
    void set(store::tiles::TileReader& tile, std::size_t row) {
        tile_ = &tile;
        row_ = row;
    }
    /// Stands on an item that is not in a container, and already has its system properties.
    void set(json::Value item) { loose_item_ = item; }

    json::Value at_path(const planner::Term& path, json::Arena& arena) {
        if (tile_ != nullptr) {
            const store::tiles::Column& column = tile_->column(path.index);
            if (const store::tiles::Code code = column.code(row_); code < column.first_array_code())
                return column.value(code);
        }
        if (container_ == nullptr) [[unlikely]]
            return loose_item_.at_path(path.names);
        if (path.names.front().text.starts_with('_')) [[unlikely]]
            return at_underscored_path(path, arena);
        return stored().body().at_path(path.names);
    }
    /// With its system properties.
    json::Value whole(json::Arena& arena);
    std::uint64_t rid_number() {
        if (tile_ != nullptr) return tile_->rid_number(row_);
        return container_ != nullptr ? stored().rid_number() : 0;
    }
    std::string_view key() const { return tile_ != nullptr ? tile_->key(row_) : entry_.key; }

private:
    store::StoredItem stored() {
        if (tile_ != nullptr) set(tile_->fetch(row_));
        return store::StoredItem(entry_.value);
    }
    json::Value at_underscored_path(const planner::Term& path, json::Arena& arena);

    const store::ContainerDescription* container_;
    StoreEntry entry_;
    json::Value loose_item_;
    store::tiles::TileReader* tile_ = nullptr;  ///< Null once the item has been fetched.
    std::size_t row_ = 0;
};

}  // namespace orrery::executor
