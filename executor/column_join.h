#pragma once

#include "executor/column_filter.h"

namespace orrery::executor {

/// A grouped block that joins each item to the elements of one of its arrays, restated as a block without a join. Its
/// rows are the elements, and its columns are made from those of the open tile.
class ColumnJoin {
public:
    /// Null unless the steps are one loop over a path with filters around it, and all that follows reads only paths.
    static std::unique_ptr<ColumnJoin> make(const planner::Block& block, ColumnSource source);

    explicit ColumnJoin(ColumnSource source) : source_(source) {}

    const planner::Grouping& grouping() const { return grouping_; }

    /// Whether the open tile's columns hold all that is read, for every element.
    bool fits_tile();
    /// Calls `visit` with the elements of `rows` that pass the filters after the loop, a tile's worth at a time.
    void for_each_part(const store::tiles::RowSet& rows, const std::function<void(const store::tiles::RowSet&)>& visit);

private:
    using ColumnNumber = store::tiles::TileReader::ColumnNumber;
    struct Joined {
        bool is_of_element;
        std::vector<json::PropertyName> names;
        ColumnNumber stored;
        planner::TermPtr stand_in;  ///< A path whose column has an entry for each element.
        std::vector<std::uint16_t> codes{};
    };

    planner::TermPtr stand_in_for(const planner::Term& path, const ElementVariable& element);
    void set_column(Joined& joined, std::size_t first_element);

    ColumnSource source_;
    ColumnNumber array_ = 0;
    ColumnNumber elements_ = 0;
    std::vector<Joined> joined_;
    std::vector<planner::Step> filters_;
    std::unique_ptr<ColumnFilter> filter_;
    planner::Grouping grouping_;
    std::vector<store::tiles::RowNumber> owners_;  ///< The row of each element of the current part.
};

}  // namespace orrery::executor
