#pragma once

#include <string_view>
#include <vector>

#include "orrery/query.h"

namespace orrery::rest {

/// Runs `sql` over `resources`, which have different ids, as if they were the items of a container. They keep their own
/// system properties. A continuation token stays valid when resources are added or removed.
Rows query_resources(const std::vector<Json>& resources, std::string_view sql, const Parameters& parameters,
                     const QueryOptions& options);

}  // namespace orrery::rest
