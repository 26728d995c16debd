#include "executor/operators/steps.h"

namespace orrery::executor {

void add_steps(Steps steps, Chain& chain, Evaluator& evaluator) {
    using Kind = planner::Step::Kind;
    for (std::size_t first = 0, end = 0; first < steps.steps.size(); first = end) {
        const planner::Step& step = *steps.steps[first];
        const OperatorNumber number = steps.first_number == unnumbered ? unnumbered : steps.first_number + first;
        Operator& source = *chain.back();
        end = first + 1;
        if (step.kind != Kind::Filter) {
            chain.push_back((step.kind == Kind::Bind ? make_bind : make_unnest)(source, step, number, evaluator));
            continue;
        }
        // One operator takes a run of filters, so that a long AND makes no deep chain of calls.
        while (end < steps.steps.size() && steps.steps[end]->kind == Kind::Filter) ++end;
        chain.push_back(make_filter(source, {steps.steps.subspan(first, end - first), number}, evaluator));
    }
}

}  // namespace orrery::executor
