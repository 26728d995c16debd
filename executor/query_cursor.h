#pragma once

#include <memory>
#include <optional>
#include <string>

#include "executor/continuation.h"
#include "executor/input.h"
#include "executor/item_ranges.h"

namespace orrery::executor {

/// A page ends with the row that takes it past this many bytes.
inline constexpr std::size_t max_page_bytes = std::size_t{4} << 20;

/// One run of a plan: routes it, stacks its operators, and applies OFFSET, LIMIT, TOP and paging to what they give.
class QueryCursor {
public:
    /// Reads nothing yet. Every parameter must be bound, and `execution` must outlive the cursor.
    QueryCursor(Execution& execution, const QueryOptions& options, std::string token_text);

    /// The next row, borrowed until the next call; undefined after the last of the page.
    json::Value next();

    /// Lets go of the snapshot and of all that the operators hold. There are no more rows afterwards.
    void close();

    /// After the last row: the token for the next page, or empty if there is none.
    const std::string& continuation() const { return token_; }
    RouteKind route() const { return route_; }
    const ItemRanges& ranges() const { return ranges_; }
    /// The rows that were given out or skipped in this run.
    std::uint64_t rows_consumed() const { return consumed_ - resumed_.rows_consumed; }

private:
    std::unique_ptr<RowStream> open(const planner::Block& block, const Demand& demand);
    std::unique_ptr<Input> open_input(const planner::Block& block, std::string_view first_key);
    std::string restore(const AbridgedPosition& position);
    void start();
    bool advance();

    Execution& execution_;
    RouteKind route_;
    ItemRanges ranges_;
    std::size_t page_size_;
    std::string token_text_;  ///< See `to_token`.
    Continuation resumed_;

    /// Rows are numbered from 0 over all pages. Those from `first_` up to `end_` are the query's result.
    std::uint64_t first_ = 0;
    std::uint64_t end_ = Demand::unbounded;
    std::uint64_t consumed_ = 0;

    std::unique_ptr<RowStream> stream_;
    bool has_finished_ = false;
    std::size_t page_rows_ = 0;
    std::size_t page_bytes_ = 0;
    Row row_;
    std::string token_;
};

}  // namespace orrery::executor
