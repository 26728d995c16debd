#pragma once

#include <string_view>

#include "engine/internal.h"
#include "tools/server/scripting/limits.h"

namespace orrery::scripting {

/// Plans a query from a request or a script. Throws Error{BadRequest} for what the service refuses by the text alone.
/// Its other refusals depend on the container: see `engine::QueryContext::refuses_as_the_service`.
Query plan_as_the_service(const Container& container, std::string_view sql, const Limits& limits);

}  // namespace orrery::scripting
