#include "executor/run_plan.h"

#include "executor/operators/aggregate.h"
#include "executor/operators/project.h"
#include "executor/operators/rank.h"
#include "executor/scan/value_items.h"

namespace orrery::executor {

bool is_in_scan_order(const planner::PhysicalPlan& plan) {
    const planner::Key& position = plan.find<planner::Project>()->position;
    return !position.empty() && position.front().term->kind == planner::TermKind::ItemKey;
}

std::string_view item_key_in(std::string_view position) {
    return position.substr(0, position.size() - std::min(position.size(), sizeof(std::uint64_t)));
}

std::string position_at(std::string_view key) {
    return std::string(key).append(sizeof(std::uint64_t), '\0');
}

PipelinePlan run_to_last_pipeline(Execution& execution, ItemScanner& items, const RowRequest& request) {
    const planner::PhysicalPlan& physical = *execution.plan.physical;
    const std::vector<planner::Operator>& operators = physical.operators;

    ScanRequest scan;
    if (is_in_scan_order(physical)) {
        const std::string_view after = request.resume_after;
        scan.first_key = item_key_in(after);
        // The item that it resumes from may give no more rows.
        if (request.count < max_batch_rows) scan.first_batch_size = request.count + (after.empty() ? 0 : 1);
    }

    PipelinePlan pipeline{.first = 1, .end = 1};
    const auto open_source = [&] {
        if (pipeline.source) return;
        const bool reads_items = std::holds_alternative<planner::Scan>(operators.front());
        pipeline.source = reads_items ? items.scan(scan) : make_single_row();
    };
    for (;; ++pipeline.end) {
        const planner::Operator& next = operators[pipeline.end];
        if (std::holds_alternative<planner::Sort>(next) || std::holds_alternative<planner::Project>(next)) break;
        if (std::holds_alternative<planner::Rank>(next)) pipeline.scorer = prepare_rank(execution, pipeline.end, items);
        if (!std::holds_alternative<planner::Aggregate>(next)) continue;
        open_source();
        pipeline = {aggregate(execution, pipeline), pipeline.end + 1, pipeline.end};
    }
    open_source();
    return pipeline;
}

std::unique_ptr<RowStream> run_plan(Execution& execution, ItemScanner& items, const RowRequest& request) {
    PipelinePlan last = run_to_last_pipeline(execution, items, request);
    const planner::Operator& next = execution.plan.physical->operators[last.end];
    if (const auto* projection = std::get_if<planner::Project>(&next))
        return project(execution, std::move(last), projection->position, request);
    return sort(execution, std::move(last), request, items);
}

}  // namespace orrery::executor
