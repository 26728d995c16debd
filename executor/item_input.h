#pragma once

#include "executor/input.h"
#include "executor/item_ranges.h"

namespace orrery::executor {

/// The live items in `ranges` from `first_key` on, for `block` to read. Each of the references must outlive the input.
std::unique_ptr<Input> make_item_input(Execution& execution, const planner::Block& block, const ItemRanges& ranges,
                                       std::string_view first_key);

}  // namespace orrery::executor
