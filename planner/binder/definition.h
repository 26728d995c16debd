#pragma once

// What a container's definition adds to the meaning of a path: `computedProperties` make it stand for an expression,
// and `vectorEmbeddingPolicy` gives it a distance function.

#include "planner/logical/plan.h"

namespace orrery::planner {

/// Whether the definition has either.
bool gives_paths_meanings(json::Value definition);

/// Writes those meanings into the terms of a plan that is bound but not finished. Borrows from `definition`.
/// It throws Error{BadRequest} at a computed property whose query the service would refuse.
Rewriter definition_rewriter(json::Value definition);

}  // namespace orrery::planner
