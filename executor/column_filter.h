#pragma once

// Conditions that are tested on all the rows of a tile at once. Where the columns cannot decide a row they say so, and
// leave that row to the evaluator.

#include <memory>
#include <vector>

#include "executor/number_expression.h"

namespace orrery::executor {

struct Match {
    store::tiles::RowSet certain;
    store::tiles::RowSet possible;  ///< Includes the certain rows.
};

class ColumnFilter {
public:
    /// In ascending order.
    enum class Cost : std::uint8_t { FewCuts, Arithmetic, EveryEntry };

    explicit ColumnFilter(Cost filter_cost) : cost(filter_cost) {}
    virtual ~ColumnFilter() = default;

    /// Which of `candidates`, in the open tile, meet the condition.
    virtual Match match(const store::tiles::RowSet& candidates) = 0;

    const Cost cost;
};

/// The rows of `match` that pass `filters`, which are evaluated on those that it leaves undecided.
store::tiles::RowSet settle(const Match& match, std::span<const planner::Step> filters, ColumnSource source);

namespace filters {

using Filter = std::unique_ptr<ColumnFilter>;

Filter all_of(std::vector<Filter> parts);
Filter any_of(std::vector<Filter> parts);
Filter constant(bool holds);
Filter undecided();

/// `term` has the value `wanted`; below an array, for some element.
Filter column_test(ColumnTerm term, bool wanted, ColumnSource source);
/// The comparison has the value `wanted`.
Filter number_test(functions::Comparison comparison, std::unique_ptr<NumberExpression> left,
                   std::unique_ptr<NumberExpression> right, bool wanted);

/// Some element of the array at `path` passes `element_test`, which speaks only of the arrays that were taken apart.
Filter some_element(const planner::Term& path, Filter element_test, ColumnSource source);
/// The value at `path` is an array, and `test` does not hold. Rows with other values are left undecided.
Filter array_without(const planner::Term& path, Filter test, ColumnSource source);

/// For a condition that implies `necessary`: no row is certain.
Filter only_if(Filter necessary);
/// Holds where `filter` does, but may also drop the rows that `hint` rules out.
Filter narrowed(Filter filter, Filter hint);

}  // namespace filters
}  // namespace orrery::executor
