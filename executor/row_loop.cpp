#include "executor/row_loop.h"

namespace orrery::executor {

bool RowLoop::next() {
    if (pending_step_ != no_step && descend(std::exchange(pending_step_, no_step))) return true;
    while (!iterations_.empty()) {
        Iteration& innermost = iterations_.back();
        const json::Value element = innermost.array.element(innermost.next_element++);
        if (!element.is_defined()) {
            iterations_.pop_back();
            continue;
        }
        evaluator_.tick();
        evaluator_.arena.rewind(innermost.mark);
        evaluator_.set(steps_[innermost.step].slot, element);
        if (descend(innermost.step + 1)) return true;
    }
    return false;
}

/// Runs steps until a row is complete (true), or one fails or opens a loop (false).
bool RowLoop::descend(std::size_t step) {
    for (; step < steps_.size(); ++step) {
        const auto& [kind, term, slot] = steps_[step];
        const json::Value value = evaluator_.evaluate(*term);
        switch (kind) {
            case planner::Step::Kind::Filter:
                if (!value.is_true()) return false;
                break;
            case planner::Step::Kind::Bind:
                if (!value.is_defined()) return false;
                evaluator_.set(slot, value);
                break;
            case planner::Step::Kind::Iterate:
                if (value.is_array()) iterations_.push_back({step, value, 0, evaluator_.arena.mark()});
                return false;
        }
    }
    return true;
}

}  // namespace orrery::executor
