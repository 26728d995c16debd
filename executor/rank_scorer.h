#pragma once

#include "executor/item_ranges.h"
#include "executor/streams.h"

namespace orrery::executor {

/// Does the scans that the plan's ORDER BY RANK needs before any row can be scored: one over every item in scope for
/// word statistics, and for RRF one over the rows in `ranges`, to rank them under each function.
RowScorer prepare_ranking(Execution& execution, const ItemRanges& ranges);

}  // namespace orrery::executor
