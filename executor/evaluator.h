#pragma once

#include <vector>

#include "executor/current_item.h"
#include "executor/execution.h"

namespace orrery::executor {

/// One thread's current row, and the evaluation of terms on it. A value stays valid until the arena is rewound,
/// which happens when the row moves on.
class Evaluator {
public:
    explicit Evaluator(Execution& shared);
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;

    json::Value evaluate(const planner::Term& term) {
        switch (term.kind) {
            case planner::TermKind::Path: return item.at_path(term, arena);
            case planner::TermKind::Variable: return slots_[term.index];
            case planner::TermKind::Invariant: return *execution.bindings.value_of(term);
            default: return evaluate_compound(term);
        }
    }

    void set(planner::Slot slot, json::Value value) { slots_[slot] = value; }

    /// A slot that no term of the plan uses.
    planner::Slot spare_slot() const { return slots_.size() - 1; }

    /// Call it for each small piece of work, so that the query can be interrupted.
    void tick() {
        if (++ticks_ % ticks_per_check == 0) [[unlikely]]
            execution.check_interrupts();
    }

    Execution& execution;
    json::Arena arena;
    CurrentItem item;
    functions::CallContext context;

private:
    static constexpr unsigned ticks_per_check = 32;

    json::Value evaluate_compound(const planner::Term& term);
    json::Value connect(const planner::Term& term);
    json::Value combine(const planner::Term& term);
    json::Value call_user_function(const planner::Term& call);

    std::vector<json::Value> slots_;
    unsigned ticks_ = 0;
};

}  // namespace orrery::executor
