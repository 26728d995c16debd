#pragma once

#include "executor/column_join.h"
#include "executor/group_table.h"
#include "executor/row_buckets.h"
#include "executor/tile_scan.h"

namespace orrery::executor {

/// Adds rows of tiles to a GroupTable, an aggregate at a time. Rows that agree in the codes of every path in the GROUP
/// BY are in one group, so each bucket of them is totalled by itself and looked up in the table only once.
class ColumnAggregator {
public:
    /// Null if the block needs its rows one by one.
    static std::unique_ptr<ColumnAggregator> make(const planner::Block& block, GroupTable& groups, ColumnSource source);

    ColumnAggregator(const planner::Grouping& grouping, std::vector<std::size_t> key_columns,
                     std::unique_ptr<ColumnJoin> join, GroupTable& groups, ColumnSource source);

    /// Takes what it can of the open tile, and returns the number of rows added.
    std::size_t add(TileScan& tile);

private:
    /// With neither part, and unless it is the MIN or MAX of a path, an aggregate is computed row by row.
    struct Method {
        std::unique_ptr<ColumnFilter> counted{};
        std::unique_ptr<NumberExpression> summed{};
    };

    std::size_t add(store::tiles::RowSet rows);
    void add_rows_with_compound_keys(store::tiles::RowSet& rows);
    void find_groups();
    /// Calls `visit(group, bucket)` for each bucket that has rows.
    template <typename Visit>
    void for_each_bucket(const Visit& visit);

    void count(std::size_t aggregate, const store::tiles::RowSet& rows);
    void sum(std::size_t aggregate);
    void find_extremes(std::size_t aggregate);
    /// `position` is in `rows_`.
    void add_by_itself(std::size_t aggregate, std::size_t position);

    const planner::Grouping& grouping_;
    const std::vector<store::tiles::TileReader::ColumnNumber> key_columns_;
    const std::unique_ptr<ColumnJoin> join_;
    GroupTable& groups_;
    ColumnSource source_;
    std::vector<Method> methods_;

    std::vector<store::tiles::RowNumber> rows_;
    RowBuckets buckets_;
    std::vector<std::size_t> group_of_bucket_;
    std::vector<double> numbers_;
};

}  // namespace orrery::executor
