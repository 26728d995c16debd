#pragma once

// What a container's definition adds to the meaning of a query. `computedProperties` make a path stand for an
// expression, `vectorEmbeddingPolicy` gives it a distance function and `fullTextPolicy` a language, and
// `geospatialConfig` can put shapes in the plane. A search index changes no meaning, but it does change the plan.

#include "planner/logical/plan.h"

namespace orrery::planner {

/// Whether the definition does any of that.
bool changes_meanings(json::Value definition);

/// Why the service would refuse the query of each computed property that it would refuse. Each has a name and a query.
std::vector<Error> find_computed_property_faults(json::Value definition);

/// Writes computed properties and distance functions into the terms of `plan`, which is bound but not finished, and
/// gives it the cautions of those properties. Borrows both arguments. It throws Error{BadRequest} at a computed
/// property whose query the service would refuse.
Rewriter definition_rewriter(Plan& plan, json::Value definition);

}  // namespace orrery::planner
