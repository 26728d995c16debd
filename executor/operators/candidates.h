#pragma once

#include <memory>

#include "executor/batch/operator.h"
#include "executor/expression/evaluator.h"
#include "executor/search/indexed_call.h"

namespace orrery::executor {

/// What one thread's sort tells the operators before it, where the first part of its key is a score.
struct Cutoff {
    /// The number of rows that the sort keeps.
    std::size_t wanted = std::numeric_limits<std::size_t>::max();
    /// A row with a lower score is not among them.
    double score = IndexedCall::no_cutoff;
};

/// Drops the rows whose `score`, by the bounds that its index gives, cannot reach the cutoff. It gives the most
/// promising rows of a batch first, so only a sort may follow. All arguments must outlive it.
std::unique_ptr<Operator> make_candidates(Operator& source, const IndexedCall& score, const Cutoff& cutoff,
                                          OperatorNumber number, Evaluator& evaluator);

}  // namespace orrery::executor
