#include "executor/tile_scan.h"

#include <algorithm>

#include "executor/filter_compiler.h"
#include "store/tiles/upkeep.h"

namespace orrery::executor {

using store::tiles::RowSet;

TileScan::TileScan(const planner::Block& block, Evaluator& evaluator)
    : block_(block),
      evaluator_(evaluator),
      reader_(*evaluator.execution.items.snapshot, *evaluator.execution.items.container),
      leading_filters_(count_leading_filters(block.steps)) {
    for (const auto& names : evaluator.execution.plan.paths) reader_.add_column(store::tiles::ColumnPath(names));
    filter_ = compile_filter(block.steps, source());
}

TileScan::~TileScan() {
    close();
}

bool TileScan::open(const store::KeyRange& keys) {
    close();
    const ItemSource& items = evaluator_.execution.items;
    const bool is_readable = reader_.open(keys, evaluator_.execution.now);
    if (!is_readable || reader_.overrides().size() >= store::tiles::Upkeep::min_overrides_when_quiet) {
        items.tile_upkeep->note_read(items.container->number, reader_.tile_key());
    }
    if (!is_readable) return false;
    stage_ = Stage::Opened;
    rows_.possible = reader_.live_rows();
    next_row_ = next_override_ = 0;
    return true;
}

void TileScan::keep_rows_with(store::tiles::TileReader::ColumnNumber column,
                              std::span<const store::tiles::CodeRange> codes) {
    rows_.possible = reader_.rows_with(column, codes, rows_.possible);
}

void TileScan::apply_filter() {
    rows_ = filter_->match(rows_.possible);
    stage_ = rows_.possible.empty() && !reader_.has_read_codes() ? Stage::Skipped : Stage::Filtered;
}

RowSet TileScan::take_passing_rows() {
    apply_filter();
    next_row_ = RowSet::none;
    return settle(rows_, std::span(block_.steps).first(leading_filters_), source());
}

bool TileScan::next(std::size_t& filters_passed) {
    if (stage_ == Stage::Closed) return false;
    if (stage_ == Stage::Opened) apply_filter();
    next_row_ = rows_.possible.first_from(next_row_);
    const auto& overrides = reader_.overrides();
    filters_passed = 0;
    while (next_override_ < overrides.size() && overrides[next_override_].next_row <= next_row_) {
        if (stand_on(overrides[next_override_++])) return true;
    }
    if (next_row_ == RowSet::none) {
        close();
        return false;
    }
    if (rows_.certain.contains(next_row_)) filters_passed = leading_filters_;
    source().stand_on(next_row_++);
    return true;
}

/// False if the item has been deleted, or has expired.
bool TileScan::stand_on(const store::tiles::TileReader::Override& item) {
    evaluator_.tick();
    const std::optional<std::string_view> row = evaluator_.execution.items.snapshot->get(KeySpace::Items, item.key);
    if (!row || store::StoredItem(*row).is_expired(evaluator_.execution.now)) return false;
    ++overrides_read_;
    evaluator_.item.set(StoreEntry{item.key, *row});
    return true;
}

void TileScan::close() {
    if (stage_ == Stage::Closed) return;
    ScanCounters& counters = evaluator_.execution.counters;
    ++(stage_ == Stage::Skipped ? counters.tiles_skipped : counters.tiles_read);
    const std::size_t rows_read =
        stage_ == Stage::Filtered ? (RowSet::between(0, next_row_) &= reader_.live_rows()).size() : 0;
    counters.items_read += rows_read + overrides_read_;
    counters.items_fetched += reader_.take_fetch_count() + std::exchange(overrides_read_, 0);
    stage_ = Stage::Closed;
}

}  // namespace orrery::executor
