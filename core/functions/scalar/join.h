#pragma once

#include "core/functions/function.h"
#include "core/json/arena.h"

namespace orrery::functions {

/// Undefined unless all of `parts` are strings.
json::Value join_strings(Arguments parts, std::string_view separator, json::Arena& arena);

}  // namespace orrery::functions
