#pragma once

#include <string>

#include "executor/query_cursor.h"
#include "executor/scan/container_items.h"

namespace orrery::engine {

/// Confines a page of a query whose rows are in the order of their items to the physical partition in which it begins.
/// Returns the token that resumes at the next partition on the route, or an empty string if there is none. Like any
/// other token, that holds a place among the keys, and so stays valid across splits.
std::string narrow_to_one_partition(executor::ContainerItems& items, const executor::Paging& paging,
                                    const planner::Bindings& bindings);

}  // namespace orrery::engine
