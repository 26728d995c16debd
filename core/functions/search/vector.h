#pragma once

// What the planner and the executor need to know about VectorDistance.

#include <optional>
#include <string>
#include <vector>

#include "core/functions/function.h"

namespace orrery::functions {

enum class Metric : std::uint8_t { Cosine, DotProduct, Euclidean };

/// What a call of a function that means Distance asks about a vector, in the terms of an index.
struct DistanceCall {
    std::vector<double> vector;  ///< The one to compare it with.
    Metric metric;
    bool is_negated;
};

/// Describes a call whose `others` are the arguments but for one of the vectors. It gives nothing if an argument does
/// not fit, or if the call asks for brute force.
std::optional<DistanceCall> describe_distance_call(const Function& distance, Arguments others);

/// Why the service refuses `options` (with SC2213); nothing if it accepts them or they are undefined.
std::optional<std::string> vector_options_fault(json::Value options);

/// Whether a larger result means a nearer vector: true for cosine and dot product, false for Euclidean distance.
bool larger_is_nearer(json::Value options);

/// VectorDistance with its sign chosen so that larger is nearer. Sorted descending, rows without a vector come last.
extern const Function nearness;

/// Takes options and the name of a distance function, and gives the options with that name unless they have one.
extern const Function with_default_distance;

}  // namespace orrery::functions
