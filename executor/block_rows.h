#pragma once

#include <memory>

#include "executor/input.h"
#include "executor/row_loop.h"

namespace orrery::executor {

/// One thread's way through the rows of a block, before grouping and projection: a scan with the steps on top.
class BlockRows {
public:
    BlockRows(Execution& execution, const planner::Block& block, Input& input)
        : evaluator(execution), scan(input.make_scan(evaluator)), loop_(block.steps, evaluator) {}

    /// Makes the next row of the open morsel the evaluator's current one; false when there is none.
    bool next() {
        for (++ordinal_; !loop_.next(); ordinal_ = 0) {
            evaluator.arena.clear();
            std::size_t filters_passed = 0;
            if (!scan->next(filters_passed)) return false;
            loop_.restart(filters_passed);
        }
        return true;
    }

    /// Which of the rows that the scan's current one joins to this is, from 0.
    std::uint64_t ordinal() const { return ordinal_; }

    Evaluator evaluator;
    const std::unique_ptr<Scan> scan;

private:
    RowLoop loop_;
    std::uint64_t ordinal_ = 0;
};

}  // namespace orrery::executor
