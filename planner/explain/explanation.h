#pragma once

#include "orrery/explain.h"
#include "planner/routing/router.h"

namespace orrery::planner {

/// Says in words what `route` is and why, and which operators run. `indexing_policy` is the container's, or undefined
/// where there is none to check the query against.
Explanation explain(const Bindings& bindings, const Route& route, const partition::KeyDefinition& key,
                    json::Value indexing_policy = {});

}  // namespace orrery::planner
