#pragma once

#include <functional>
#include <string_view>

#include "core/json/value.h"

namespace orrery::engine {

/// A test of one item, from a query that begins at FROM, such as `FROM c WHERE c.stock > 0`. The item passes if the
/// query gives a row for it in a container with this definition. Throws Error{BadRequest} for a bad query.
std::function<bool(json::Value item)> compile_condition(std::string_view from_where_sql, const Json& definition);

}  // namespace orrery::engine
