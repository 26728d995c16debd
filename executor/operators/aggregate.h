#pragma once

#include "executor/operators/pipeline.h"

namespace orrery::executor {

/// Runs `input` to its end, into the Aggregate that follows its operators, and returns the groups as a source.
///
/// Each thread groups its rows in a table of its own. The tables are then partitioned by hash, and each partition is
/// a morsel, which is merged by the thread that reads it. A table that outgrows the memory budget is spilled through
/// the sorter instead, which brings the parts of each group together.
std::unique_ptr<Source> aggregate(Execution& execution, const PipelinePlan& input);

}  // namespace orrery::executor
