#pragma once

#include "orrery/explain.h"
#include "planner/routing/router.h"

namespace orrery::planner {

/// Sets the `operators` and the `plan` of `explanation` from the physical plan.
void describe_operators(const Plan& plan, const Route& route, Explanation& explanation);

}  // namespace orrery::planner
