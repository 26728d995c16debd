#pragma once

#include <string>
#include <vector>

#include "planner/routing/router.h"

namespace orrery::planner {

/// A line for each operator of `plan`, in the order in which rows pass through them.
std::vector<std::string> list_operators(const Plan& plan, const Route& route);

}  // namespace orrery::planner
