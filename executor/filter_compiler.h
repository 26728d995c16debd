#pragma once

#include "executor/column_filter.h"

namespace orrery::executor {

/// The rows on which `condition` is true.
std::unique_ptr<ColumnFilter> compile_filter(const planner::TermPtr& condition, ColumnSource source);

/// The number of filters that `steps` begin with.
std::size_t count_leading_filters(std::span<const planner::Step> steps);

/// The rows that pass the filters that `steps` begin with, less some that the later steps would make nothing of.
std::unique_ptr<ColumnFilter> compile_filter(std::span<const planner::Step> steps, ColumnSource source);

}  // namespace orrery::executor
