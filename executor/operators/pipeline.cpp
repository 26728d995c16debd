#include "executor/operators/pipeline.h"

#include "executor/operators/normalized_key.h"
#include "executor/operators/subquery.h"

namespace orrery::executor {

Pipeline::Pipeline(Execution& execution, const PipelinePlan& plan)
    : workspace(execution), evaluator(workspace, run_subquery), output(build(plan), workspace) {}

Operator& Pipeline::build(const PipelinePlan& plan) {
    const std::vector<planner::Operator>& operators = workspace.execution.plan.physical->operators;
    chain_.reserve(4);
    chain_.push_back(plan.source->make_reader(workspace));
    for (OperatorNumber number = plan.first; number < plan.end;) {
        boost::container::small_vector<const planner::Step*, 8> steps;
        while (number < plan.end && std::holds_alternative<planner::Step>(operators[number]))
            steps.push_back(&std::get<planner::Step>(operators[number++]));
        add_steps({{steps.data(), steps.size()}, number - steps.size()}, chain_, evaluator);
        if (number == plan.end) break;

        Operator& source = *chain_.back();
        if (const auto* enumerate = std::get_if<planner::Enumerate>(&operators[number])) {
            chain_.push_back(make_enumerate(source, enumerate->slot, number, workspace));
        } else if (const auto* rank = std::get_if<planner::Rank>(&operators[number])) {
            const auto score = [this, &plan](Batch& batch) { return plan.scorer.score(batch, evaluator); };
            add_scores(rank->is_search ? plan.scorer.index.get() : nullptr, rank->slot, score, number);
        } else if (const auto* search = std::get_if<planner::Search>(&operators[number])) {
            const auto score = [this, search](Batch& batch) { return evaluator.evaluate(*search->score, batch); };
            add_scores(evaluator.indexed(*search->score), search->slot, score, number);
        } else {
            const auto& keys = std::get<planner::Normalize>(operators[number]);
            const auto key_of = [this, &keys](Batch& batch) {
                return Vector::of(normalize(keys.key, batch, evaluator));
            };
            chain_.push_back(make_compute(source, keys.slot, key_of, number, workspace));
        }
        ++number;
    }
    return *chain_.back();
}

/// With an `index`, only the rows that may reach the cutoff are scored.
void Pipeline::add_scores(const IndexedCall* index, planner::Slot slot, std::function<Vector(Batch&)> score,
                          OperatorNumber number) {
    if (index != nullptr) chain_.push_back(make_candidates(*chain_.back(), *index, cutoff, number, evaluator));
    chain_.push_back(make_compute(*chain_.back(), slot, std::move(score), number, workspace));
}

}  // namespace orrery::executor
