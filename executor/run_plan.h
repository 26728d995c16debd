#pragma once

#include "executor/operators/sort.h"

namespace orrery::executor {

/// Whether the rows come in the order of their items. The position of such a row is its item's key and a counter.
bool is_in_scan_order(const planner::PhysicalPlan& plan);
std::string_view item_key_in(std::string_view position);
/// A position from which such rows resume at the first item whose key is greater than `key`.
std::string position_at(std::string_view key);

/// Runs the plan's pipelines up to the last one, which it returns: the input of the Sort or, if there is none, of the
/// Project. Where that reads items in order, it begins where the request resumes.
PipelinePlan run_to_last_pipeline(Execution& execution, ItemScanner& items, const RowRequest& request);

/// The wanted rows of the plan, before its Limit. The arguments that are references must outlive the stream.
std::unique_ptr<RowStream> run_plan(Execution& execution, ItemScanner& items, const RowRequest& request);

}  // namespace orrery::executor
