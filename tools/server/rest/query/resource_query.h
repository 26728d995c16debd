#pragma once

#include <string_view>
#include <vector>

#include "orrery/query.h"

namespace orrery::rest {

/// Runs `sql` over `resources`, which have different ids, as if they were the items of a container. Their system
/// properties are their own. A continuation holds for a later list of the same resources, whatever came or went.
Rows query_resources(const std::vector<Json>& resources, std::string_view sql, const Parameters& parameters,
                     const QueryOptions& options);

}  // namespace orrery::rest
