#pragma once

#include <span>
#include <vector>

#include "executor/evaluator.h"

namespace orrery::executor {

/// Runs a block's steps as nested loops over one row of input, pausing at each row that comes out.
class RowLoop {
public:
    RowLoop(std::span<const planner::Step> steps, Evaluator& evaluator) : steps_(steps), evaluator_(evaluator) {}

    /// Begins again on the evaluator's current row. Steps before `first_step` are filters that it is known to pass.
    void restart(std::size_t first_step = 0) {
        iterations_.clear();
        pending_step_ = first_step;
    }

    /// Sets the steps' variables to the next row; false when there is none.
    bool next();

private:
    static constexpr std::size_t no_step = static_cast<std::size_t>(-1);

    struct Iteration {
        std::size_t step;
        json::Value array;
        std::size_t next_element;
        json::Arena::Mark mark;
    };

    bool descend(std::size_t step);

    std::span<const planner::Step> steps_;
    Evaluator& evaluator_;
    std::vector<Iteration> iterations_;  ///< The open loops, innermost last.
    std::size_t pending_step_ = no_step;
};

}  // namespace orrery::executor
