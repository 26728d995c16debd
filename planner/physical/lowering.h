#pragma once

#include "planner/physical/operators.h"

namespace orrery::planner {

/// The operators that compute `plan`, whose invariants must have been moved to its table.
PhysicalPlan lower(const Plan& plan);

}  // namespace orrery::planner
