#pragma once

#include <chrono>
#include <memory>

#include "executor/batch/execution.h"

namespace orrery::executor {

/// The place of an operator in the physical plan.
using OperatorNumber = std::size_t;
/// The operators of a subquery have no number, and their time counts for the operator that evaluates it.
inline constexpr OperatorNumber unnumbered = static_cast<OperatorNumber>(-1);

/// The memory and the stopwatch of one pipeline, for one thread at a time.
///
/// The arena is a stack. A source clears it for each batch, and an operator that gives several batches for one rewinds
/// it to where that one ended. So whatever is computed for a batch lasts exactly as long as the batch.
class Workspace {
    std::unique_ptr<json::Arena> owned_arena_;

public:
    explicit Workspace(Execution& shared);
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    /// Call it for each small piece of work, so that the query can be interrupted.
    void tick() {
        if (++ticks_ % ticks_per_check == 0) [[unlikely]]
            execution.check_interrupts();
    }

    /// In a profiled run, this counts the time until its end for one operator, except where another Timing is nested.
    class Timing {
    public:
        Timing(Workspace& workspace, OperatorNumber number)
            : workspace_(number == unnumbered || workspace.execution.profile.empty() ? nullptr : &workspace),
              number_(number),
              interrupted_(workspace_ != nullptr ? workspace.switch_to(number) : unnumbered) {}
        Timing(const Timing&) = delete;
        Timing& operator=(const Timing&) = delete;
        ~Timing() {
            if (workspace_ != nullptr) workspace_->switch_to(interrupted_);
        }

        /// Counts rows that the operator gave.
        void add_rows(std::size_t count) const {
            if (workspace_ != nullptr) workspace_->execution.profile[number_].rows += count;
        }

    private:
        Workspace* workspace_;
        OperatorNumber number_;
        OperatorNumber interrupted_;
    };

    Execution& execution;
    json::Arena& arena;
    functions::CallContext calls;

private:
    static constexpr unsigned ticks_per_check = 16;

    /// Returns the operator that was being timed.
    OperatorNumber switch_to(OperatorNumber number);

    unsigned ticks_ = 0;
    OperatorNumber timed_ = unnumbered;
    std::chrono::steady_clock::time_point timed_since_;
};

}  // namespace orrery::executor
