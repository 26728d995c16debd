#pragma once

#include "orrery/item_filter.h"
#include "planner/bindings.h"

namespace orrery::executor {

/// A condition that holds for every item from which `block` makes a row, for a remote store to apply. It is as narrow
/// as comparisons of a path with a known value can make it. The block's own filters still run on what is let through.
ItemFilter pushed_filter(const planner::Block& block, const planner::Bindings& bindings);

}  // namespace orrery::executor
