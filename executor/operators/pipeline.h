#pragma once

#include "executor/batch/source.h"
#include "executor/operators/candidates.h"
#include "executor/operators/steps.h"
#include "planner/physical/operators.h"

namespace orrery::executor {

/// Gives rows their scores in ORDER BY RANK. It is used from several threads.
struct Scorer {
    std::function<Vector(Batch& batch, Evaluator& evaluator)> score;
    std::shared_ptr<const IndexedCall> index{};  ///< Bounds those scores, if it is set.
};

/// What the threads of a pipeline share: a source, and the operators of the plan from `first` up to `end`. None of
/// those may be an Aggregate or come after the Sort.
struct PipelinePlan {
    std::unique_ptr<Source> source;
    OperatorNumber first = 0;
    OperatorNumber end = 0;
    Scorer scorer{};  ///< For a Rank among the operators.
};

/// One thread's instance of a pipeline. It may pause in the middle of a morsel and go on in another thread.
class Pipeline {
public:
    /// Both must outlive it.
    Pipeline(Execution& execution, const PipelinePlan& plan);

    /// See Reader::open_next. The morsel before it must have been read to its end.
    std::optional<std::size_t> open_next() { return static_cast<Reader&>(*chain_.front()).open_next(); }

    Workspace workspace;
    Evaluator evaluator;
    Cutoff cutoff;

private:
    Operator& build(const PipelinePlan& plan);
    void add_scores(const IndexedCall* index, planner::Slot slot, std::function<Vector(Batch&)> score,
                    OperatorNumber number);

    Chain chain_;

public:
    /// The batches of the last operator.
    Input output;
};

/// Runs a pipeline to its end on all threads. Each thread makes a Sink from its Pipeline and `arguments`, calls its
/// `consume()` to read each morsel, and then its `finish()`. Returns the sinks, of which there is at least one.
template <typename Sink, typename... Arguments>
std::vector<std::unique_ptr<Sink>> drain(Execution& execution, const PipelinePlan& plan, Arguments&... arguments) {
    std::vector<std::unique_ptr<Pipeline>> pipelines(execution.threads);
    std::vector<std::unique_ptr<Sink>> sinks(execution.threads);
    const auto consume = [&](std::size_t thread) {
        if (!pipelines[thread]) {
            pipelines[thread] = std::make_unique<Pipeline>(execution, plan);
            sinks[thread] = std::make_unique<Sink>(*pipelines[thread], arguments...);
        }
        if (!pipelines[thread]->open_next()) return false;
        sinks[thread]->consume();
        return true;
    };
    share_morsels(execution, *plan.source, consume, [&](std::size_t thread) { sinks[thread]->finish(); });
    std::erase(sinks, nullptr);
    return sinks;
}

}  // namespace orrery::executor
