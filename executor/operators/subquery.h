#pragma once

#include "executor/expression/evaluator.h"

namespace orrery::executor {

/// The value of a Subquery term for each row of `batch`. It runs the subquery's block once, as a pipeline over all of
/// those rows, and then gathers the results by the row that each came from, which is its *owner*.
Vector run_subquery(const planner::Term& subquery, Batch& batch, Evaluator& evaluator);

}  // namespace orrery::executor
