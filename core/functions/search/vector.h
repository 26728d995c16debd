#pragma once

// What the planner and the executor need to know about VectorDistance's fourth argument.

#include <optional>
#include <string>

#include "core/functions/function.h"

namespace orrery::functions {

/// Why the service refuses `options` (with SC2213); nothing if it accepts them or they are undefined.
std::optional<std::string> vector_options_fault(json::Value options);

/// Whether a larger result means a nearer vector: true for cosine and dot product, false for Euclidean distance.
bool larger_is_nearer(json::Value options);

/// VectorDistance with its sign chosen so that larger is nearer. Sorted descending, rows without a vector come last.
extern const Function nearness;

/// Takes options and the name of a distance function, and gives the options with that name unless they have one.
extern const Function with_default_distance;

}  // namespace orrery::functions
