#pragma once

#include "executor/operators/pipeline.h"
#include "executor/operators/row_stream.h"

namespace orrery::executor {

/// The plan's projection of the rows of `input`, which must already be in the order of `position`. It reads only as far
/// as its rows are read. `execution`, `position` and the request's text must outlive it.
std::unique_ptr<RowStream> project(Execution& execution, PipelinePlan input, const planner::Key& position,
                                   const RowRequest& request);

/// The number of the plan's Project.
OperatorNumber number_of_projection(const planner::PhysicalPlan& plan);

}  // namespace orrery::executor
