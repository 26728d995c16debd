#pragma once

// The operators for the steps of a block. They serve the plan's pipelines and its subqueries alike.

#include <memory>
#include <vector>

#include "executor/batch/operator.h"
#include "executor/expression/evaluator.h"

namespace orrery::executor {

/// Operators of which each reads the one before it.
using Chain = std::vector<std::unique_ptr<Operator>>;

/// Consecutive steps, of which the first has the number `first_number`. They must outlive their operators.
struct Steps {
    std::span<const planner::Step* const> steps;
    OperatorNumber first_number = unnumbered;
};

/// Adds the operators for `steps` to `chain`, which must have one to read from.
void add_steps(Steps steps, Chain& chain, Evaluator& evaluator);

/// Keeps the rows for which all of `filters` are true.
std::unique_ptr<Operator> make_filter(Operator& source, Steps filters, Evaluator& evaluator);

/// Gives a row for each element of the step's array, with the element in the step's slot.
std::unique_ptr<Operator> make_unnest(Operator& source, const planner::Step& step, OperatorNumber number,
                                      Evaluator& evaluator);

/// Keeps the rows in which the step's term is defined, with its value in the step's slot.
std::unique_ptr<Operator> make_bind(Operator& source, const planner::Step& step, OperatorNumber number,
                                    Evaluator& evaluator);

/// Sets `slot` to `compute(batch)` in every row. `compute` may be abandoned midway, and called again for fewer rows.
std::unique_ptr<Operator> make_compute(Operator& source, planner::Slot slot, std::function<Vector(Batch&)> compute,
                                       OperatorNumber number, Workspace& workspace);

/// See planner::Enumerate.
std::unique_ptr<Operator> make_enumerate(Operator& source, planner::Slot slot, OperatorNumber number,
                                         Workspace& workspace);

/// A user-defined function may fail or be slow, so a query that may stop early gives it one row at a time.
inline void spare_user_functions(Input& input, const planner::Term& term, const Execution& execution) {
    const planner::Plan& plan = execution.plan;
    if (term.is_volatile && !plan.user_functions.empty() && (plan.top || plan.limit)) input.limit_rows(1);
}

}  // namespace orrery::executor
