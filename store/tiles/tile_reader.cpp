#include "store/tiles/tile_reader.h"

#include <utility>

#include "store/format/scan.h"
#include "store/tiles/directory.h"
#include "store/tiles/upkeep.h"

namespace orrery::store::tiles {
namespace {

/// Stepping over this many items costs about as much as seeking past them.
constexpr std::size_t max_steps = 16;

/// Says for ascending ranges of keys whether they have overrides.
class OverrideFinder {
public:
    OverrideFinder(const StoreSnapshot& snapshot, const KeyRange& keys)
        : cursor_(snapshot.scan(KeySpace::Overrides, keys.begin, keys.end)), has_next_(cursor_->next(next_)) {}

    bool any_in(const KeyRange& keys) {
        if (has_next_ && next_.key < keys.begin) {
            cursor_->seek(keys.begin);
            has_next_ = cursor_->next(next_);
        }
        return has_next_ && next_.key < keys.end;
    }

private:
    std::unique_ptr<StoreCursor> cursor_;
    StoreEntry next_;
    bool has_next_;
};

/// The rows from `begin` up to `end` that are not in `excluded`.
json::Selection rows_except(std::size_t begin, std::size_t end, const RowBits& excluded, json::Arena& arena) {
    Index* rows = arena.allocate_array<Index>(end - begin);
    std::size_t count = 0;
    for (std::size_t row = begin; row < end; ++row) {
        rows[count] = static_cast<Index>(row);
        count += excluded.contains(row) ? 0 : 1;
    }
    return {rows, count};
}

}  // namespace

bool list_parts(const StoreSnapshot& snapshot, const ContainerDescription& container, KeyRange keys,
                std::vector<Part>& parts, Upkeep& upkeep) {
    const KeyRange tiles = tiles_from(keys.begin, container);
    const auto cursor = snapshot.scan(KeySpace::Tiles, tiles.begin, tiles.end);
    StoreEntry stored;
    if (!cursor->next(stored)) return false;

    const bool may_have_deltas = count_entries(snapshot, KeySpace::Tiles, delta_keys(container), 1) > 0;
    OverrideFinder overrides(snapshot, keys);
    bool is_first = true;
    for (bool is_last = false; !is_last; is_last = is_last || !cursor->next(stored)) {
        std::string end;
        end.reserve(stored.key.size() + 1);
        end.append(stored.key).push_back('\0');
        is_last = end >= keys.end;
        Part part{{std::exchange(keys.begin, end), is_last ? keys.end : std::move(end)}};
        part.is_at_edge = std::exchange(is_first, false) || is_last;

        const std::optional<Delta> delta =
            may_have_deltas ? Delta::find(snapshot, container, stored.key) : std::nullopt;
        if (!Tile(stored.value).is_readable() || (delta && !delta->tile.is_readable()) ||
            upkeep.is_damaged(stored.key)) {
            upkeep.note_damaged(container.number, stored.key);
        } else {
            part.kind = Part::Kind::Tile;
            part.has_delta = delta.has_value();
            part.has_overrides = overrides.any_in(part.keys);
            if (part.has_delta || part.has_overrides) upkeep.note_read(container.number, stored.key);
        }

        const std::size_t first = parts.size();
        parts.push_back(std::move(part));
        if (parts[first].has_delta) parts.emplace_back(Part(parts[first])).kind = Part::Kind::Delta;
        if (parts[first].has_overrides) parts.emplace_back(Part(parts[first])).kind = Part::Kind::Overridden;
    }
    return true;
}

TileReader::TileReader(const StoreSnapshot& snapshot, const ContainerDescription& container, Upkeep& upkeep)
    : snapshot_(snapshot),
      container_(container),
      upkeep_(upkeep),
      item_keys_(container.layout.item_keys()),
      tile_cursor_(snapshot.scan(KeySpace::Tiles, item_keys_.begin, tiles_from(item_keys_.begin, container).end)) {}

void TileReader::open(const Part& part) {
    assert(part.kind == Part::Kind::Tile || part.kind == Part::Kind::Delta);
    StoreEntry stored;
    tile_cursor_->seek(part.keys.begin);
    if (!tile_cursor_->next(stored)) refuse_as_damaged();
    part_ = &part;
    tile_key_ = stored.key;
    tile_ = part.kind == Part::Kind::Tile ? Tile(stored.value, this) : open_delta().tile;
    if (!tile_.is_readable()) refuse_tile();
    keys_.open(tile_);
    fetched_row_ = no_row;
    ever_fetched_ = {};
}

json::Selection TileReader::live_rows(Seconds now, json::Arena& arena) {
    const KeyRange& keys = part_->keys;
    const std::size_t begin = keys.begin <= tile_.first_key() ? 0 : keys_.lower_bound(keys.begin);
    const std::size_t end = keys.end > tile_key_ ? tile_.row_count() : keys_.lower_bound(keys.end);
    const bool has_outdated = part_->has_delta && part_->kind == Part::Kind::Tile;
    const bool has_expired = tile_.header().earliest_expiry <= now;
    if (!has_outdated && !has_expired && !part_->has_overrides) return json::Selection::range(begin, end - begin);

    RowBits dead = has_outdated ? open_delta().outdated : RowBits();
    if (part_->has_overrides) {
        for_each_entry(snapshot_, KeySpace::Overrides, keys, [&](const StoreEntry& overridden) {
            if (const std::optional<std::size_t> row = keys_.find(overridden.key)) dead.insert(*row);
        });
    }
    if (has_expired) {
        Column::Room room;
        const Column expiries = tile_.column(ColumnPath::expiry(), tile_.row_count(), room);
        for (std::size_t row = begin; row < end; ++row) {
            if (dead.contains(row)) continue;
            const json::Value expiry = expiries.has(opaque_kind) ? json::Value::integer(fetch(row).expiry())
                                       : expiries.is_plain()     ? expiries.numbers()[row]
                                                                 : expiries.value(expiries.codes()[row]);
            if (expiry.as_number() <= now) dead.insert(row);
        }
    }
    return rows_except(begin, end, dead, arena);
}

StoredItem TileReader::fetch(std::size_t row) {
    if (row == fetched_row_) return StoredItem(fetched_.value);
    const std::string_view key = keys_.key(row);
    if (!item_cursor_) item_cursor_ = snapshot_.scan(KeySpace::Items, item_keys_.begin, item_keys_.end);
    const bool is_near = part_->kind == Part::Kind::Tile && row > fetched_row_ && row - fetched_row_ <= max_steps;
    if (!is_near) item_cursor_->seek(key);

    // Items may have been added or removed on the way, so only the key tells when the cursor is there.
    std::strong_ordering order = std::strong_ordering::less;
    while (std::is_lt(order) && item_cursor_->next(fetched_)) order = fetched_.key <=> key;
    if (std::is_neq(order)) refuse_tile();
    fetched_row_ = row;
    fetch_count_ += ever_fetched_.contains(row) ? 0 : 1;
    ever_fetched_.insert(row);
    return StoredItem(fetched_.value);
}

bool TileReader::passes(std::string_view bytes, std::uint64_t checksum) const {
    if (upkeep_.checksums().matches(bytes, checksum)) return true;
    upkeep_.note_damaged(container_.number, tile_key_);
    return false;
}

void TileReader::refuse_tile() const {
    upkeep_.note_damaged(container_.number, tile_key_);
    refuse_as_damaged();
}

Delta TileReader::open_delta() const {
    const std::optional<Delta> delta = Delta::find(snapshot_, container_, tile_key_, this);
    if (!delta || !delta->tile.is_readable()) refuse_tile();
    return *delta;
}

std::string_view TileReader::find_search_index(std::uint64_t identity) const {
    const std::string_view stored = tile_.search_index(identity);
    if (stored.empty()) upkeep_.note_outdated(container_.number, tile_key_);
    return stored;
}

std::uint64_t TileReader::take_fetch_count() {
    return std::exchange(fetch_count_, 0);
}

}  // namespace orrery::store::tiles
