#pragma once

// The one order and the one equality of JSON values.
//
// undefined < null < false < true < numbers < strings < arrays < objects. Numbers compare as doubles, with NaN first;
// strings by code point; arrays element by element; objects by their members sorted by name.

#include <compare>
#include <string>

#include "core/json/value.h"

namespace orrery::json {

std::weak_ordering compare(Value left, Value right);

/// Whether `compare` finds them equivalent. Undefined equals undefined here, unlike under the `=` operator.
bool equal(Value left, Value right);

/// Appends bytes that sort as `compare` does, and so are identical exactly for equal values. No key is a prefix of
/// another, so keys can be joined, or inverted to reverse their order.
void append_sort_key(Value value, std::string& out);

}  // namespace orrery::json
