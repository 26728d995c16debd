#pragma once

// What a container's definition adds to the meaning of a path: `computedProperties` make it stand for an expression,
// and `vectorEmbeddingPolicy` gives it a distance function.

#include "planner/plan.h"

namespace orrery::planner {

/// Whether `plan`, made for any container, would mean something else on one with this definition.
bool depends_on_definition(const Plan& plan, json::Value definition);

/// Writes those meanings into the terms of a plan that is bound but not finished. Borrows from `definition`.
/// It throws Error{BadRequest} at a computed property whose query the service would refuse.
Rewriter definition_rewriter(json::Value definition);

}  // namespace orrery::planner
