#pragma once

#include "executor/evaluator.h"

namespace orrery::executor {

/// The value of a Subquery term on the evaluator's current row.
json::Value evaluate_subquery(const planner::Term& subquery, Evaluator& evaluator);

}  // namespace orrery::executor
