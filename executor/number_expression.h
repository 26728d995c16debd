#pragma once

#include <memory>
#include <span>

#include "executor/column_term.h"

namespace orrery::executor {

/// A term that is computed for many rows of a tile at once, as doubles.
class NumberExpression {
public:
    /// Null unless `term` is arithmetic, or a choice, on constants and on terms that read one column.
    static std::unique_ptr<NumberExpression> make(const planner::TermPtr& term, ColumnSource source);

    virtual ~NumberExpression() = default;

    /// Writes a number for each of `rows`. NaN means that the row has to be evaluated by itself.
    virtual void evaluate(std::span<const store::tiles::RowNumber> rows, double* out) = 0;
};

}  // namespace orrery::executor
