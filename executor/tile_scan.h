#pragma once

#include "executor/column_filter.h"

namespace orrery::executor {

/// One thread's way through the items that tiles speak for: the rows of a tile that its columns do not rule out, with
/// the items that override it merged in by key.
class TileScan {
public:
    TileScan(const planner::Block& block, Evaluator& evaluator);
    ~TileScan();

    /// `keys` must lie in one tile. False if that cannot be read.
    bool open(const store::KeyRange& keys);
    /// As `Scan::next`.
    bool next(std::size_t& filters_passed);

    ColumnSource source() { return {reader_, evaluator_}; }

    /// Passes over the tile's other rows. Overriding items are not affected by this, or by the next.
    void keep_rows_with(store::tiles::TileReader::ColumnNumber column, std::span<const store::tiles::CodeRange> codes);
    /// The rows that pass the filters that the block begins with. `next` will not give them.
    store::tiles::RowSet take_passing_rows();

private:
    void apply_filter();
    bool stand_on(const store::tiles::TileReader::Override& item);
    void close();

    const planner::Block& block_;
    Evaluator& evaluator_;
    store::tiles::TileReader reader_;
    const std::size_t leading_filters_;
    std::unique_ptr<ColumnFilter> filter_;

    enum class Stage : std::uint8_t { Closed, Opened, Skipped, Filtered };
    Stage stage_ = Stage::Closed;
    Match rows_;
    std::size_t next_row_ = 0;
    std::size_t next_override_ = 0;
    std::uint64_t overrides_read_ = 0;
};

}  // namespace orrery::executor
