#pragma once

// Copies of an object with some members changed.

#include <string_view>

#include "orrery/json.h"

namespace orrery {

/// An existing member keeps its place, and a new one comes last. An undefined `value` removes the member.
Json with_member(const Json& object, std::string_view name, const Json& value);

/// `object` with each member of `defaults` that it lacks, or has as null.
Json with_defaults(Json object, const Json& defaults);

}  // namespace orrery
