#include "store/tiles/tile_reader.h"

#include "orrery/error.h"
#include "store/format/system_properties.h"
#include "store/tiles/directory.h"
#include "store/tiles/selection.h"

namespace orrery::store::tiles {
namespace {

/// Stepping over this many items costs about as much as seeking past them.
constexpr std::size_t max_steps = 16;

[[noreturn]] void refuse_as_damaged() {
    throw Error(Status::InternalServerError, "the automatic index does not agree with the items",
                {.hint = "to rebuild it, set the indexing mode to none and back"});
}

/// Of the system properties, only `_ts` has a column.
bool is_made_on_demand(const ColumnPath& path) {
    if (path.text() == ColumnPath::timestamp().text()) return false;
    return path.text().size() > 1 && path.text()[1] == '_' && find_system_property(path.text().substr(1));
}

}  // namespace

TileReader::TileReader(const StoreSnapshot& snapshot, const ContainerDescription& container)
    : snapshot_(snapshot),
      item_keys_(container.layout.item_keys()),
      tile_cursor_(snapshot.scan(KeySpace::Tiles, item_keys_.begin, tiles_from(item_keys_.begin, container).end)),
      override_cursor_(snapshot.scan(KeySpace::Overrides, item_keys_.begin, item_keys_.end)) {}

TileReader::ColumnNumber TileReader::add_column(ColumnPath path) {
    const bool is_in_tiles = !is_made_on_demand(path);
    columns_.push_back(std::make_unique<Source>(Source{std::move(path), is_in_tiles}));
    return columns_.size() - 1;
}

bool TileReader::open(const KeyRange& keys, Seconds now) {
    StoreEntry stored;
    tile_cursor_->seek(keys.begin);
    if (!tile_cursor_->next(stored)) refuse_as_damaged();
    ++openings_;
    tile_key_ = stored.key;
    tile_ = Tile(stored.value);
    fetched_row_ = RowSet::none;
    has_read_codes_ = false;
    if (!tile_.is_readable()) return false;
    keys_.open(tile_);
    find_live_rows(keys, now);
    return true;
}

void TileReader::find_live_rows(const KeyRange& keys, Seconds now) {
    live_rows_ = RowSet::between(keys.begin <= tile_.first_key() ? 0 : keys_.lower_bound(keys.begin),
                                 keys.end > tile_key_ ? tile_.row_count() : keys_.lower_bound(keys.end));
    overrides_.clear();
    override_cursor_->seek(keys.begin);
    for (StoreEntry entry; override_cursor_->next(entry) && entry.key < keys.end;) {
        const std::size_t row = keys_.lower_bound(entry.key);
        if (row < tile_.row_count() && keys_.key(row) == entry.key) live_rows_.erase(row);
        overrides_.push_back({std::string(entry.key), row});
    }

    if (tile_.header().earliest_expiry > now) return;
    Tile::CodeBuffer room;
    const Column expiries = tile_.column(ColumnPath::expiry(), room);
    const CodeRange past[] = {{first_number_code, expiries.equal_range(json::Value::integer(now)).end}};
    live_rows_ -= select_rows(expiries, past, live_rows_);
}

void TileReader::load(Source& source) const {
    source.column = source.is_in_tiles ? tile_.column(source.path, source.room) : Column::all_opaque();
    source.opening = openings_;
}

RowSet TileReader::rows_with(ColumnNumber number, std::span<const CodeRange> ranges, const RowSet& candidates) {
    const Column& codes = column(number);
    if (std::none_of(ranges.begin(), ranges.end(), [&](CodeRange range) { return codes.may_hold(range); })) return {};
    has_read_codes_ |= codes.code_width() > 0;
    return (columns_[number]->path.is_below_array() ? select_rows_by_element : select_rows)(codes, ranges, candidates);
}

std::uint64_t TileReader::rid_number(std::size_t row) {
    if (rid_numbers_.opening != openings_) load(rid_numbers_);
    const Column& column = rid_numbers_.column;
    return static_cast<std::uint64_t>(column.value(column.code(row)).to_integer().value_or(0));
}

StoreEntry TileReader::fetch(std::size_t row) {
    if (row == fetched_row_) return fetched_;
    const std::string_view key = keys_.key(row);
    if (!item_cursor_) item_cursor_ = snapshot_.scan(KeySpace::Items, item_keys_.begin, item_keys_.end);
    const bool is_near = row > fetched_row_ && row - fetched_row_ <= max_steps;
    if (!is_near) item_cursor_->seek(key);
    // Overrides may have added or removed items on the way, so only the key tells when the cursor is there.
    std::strong_ordering order = std::strong_ordering::less;
    while (std::is_lt(order) && item_cursor_->next(fetched_)) order = fetched_.key <=> key;
    if (std::is_neq(order)) refuse_as_damaged();
    fetched_row_ = row;
    ++fetch_count_;
    return fetched_;
}

}  // namespace orrery::store::tiles
