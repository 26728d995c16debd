#pragma once

#include <map>

#include "executor/batch/batch.h"
#include "executor/batch/workspace.h"

namespace orrery::executor {

class IndexedCall;

/// Evaluates terms for all rows of a batch at once. It gives the values that planner::Interpreter gives row by row.
/// Results are in the workspace's arena or borrow from the source, and so last as long as the batch.
class Evaluator {
public:
    /// A subquery is a pipeline of its own, so whoever builds pipelines supplies this.
    using SubqueryRunner = Vector (*)(const planner::Term& subquery, Batch& batch, Evaluator& evaluator);

    Evaluator(Workspace& shared, SubqueryRunner run_subquery)
        : workspace(shared), arena(shared.arena), run_subquery_(run_subquery) {}

    Vector evaluate(const planner::Term& term, Batch& batch, json::Need need = json::Need::All);

    /// The rows in which `condition` is true.
    Selection select(const planner::Term& condition, Batch& batch);

    /// The arrays that `term` gives, if its source can give their elements without reading them whole.
    std::optional<ListVector> evaluate_lists(const planner::Term& term, Batch& batch);

    /// False if the source can tell, without reading it, that `term` is outside the bounds in every row.
    bool may_lie_within(const planner::Term& term, json::Value least, json::Value greatest, Batch& batch);

    /// Nothing unless `term` only leads into documents, and has an entry there in every row.
    std::optional<Place> place_of(const planner::Term& term, Batch& batch);

    /// Null unless a search index can answer `call`. The result lasts as long as the evaluator.
    const IndexedCall* indexed(const planner::Term& call);

    Workspace& workspace;
    json::Arena& arena;

private:
    /// Where the values of a term are, for a term that only leads into documents.
    struct Location {
        Documents* documents;
        Path path;
        Selection entries;
        Selection rows;  ///< Those of the batch that have an entry. In the others the term is undefined.
    };

    // paths.cpp
    std::optional<Location> locate(const planner::Term& term, Batch& batch);
    std::optional<Vector> read(const planner::Term& term, Batch& batch, json::Need need);
    std::optional<Vector> search_arrays(const planner::Term& arrays, json::Value wanted, bool is_partial, Batch& batch);

    // search.cpp
    std::optional<Vector> search(const planner::Term& call, Batch& batch);
    /// Values that compare with `other` as those of `term` do.
    Vector evaluate_to_compare(const planner::Term& term, const planner::Term& other, Batch& batch);

    // evaluator.cpp
    Vector compute(const planner::Term& term, Batch& batch);
    Vector call(const planner::Term& term, Batch& batch);
    Vector call_user_function(const planner::Term& term, Batch& batch);
    Vector test_membership(const planner::Term& term, Batch& batch);
    Vector connect_operands(const planner::Term& term, Batch& batch);
    Vector choose(const planner::Term& term, Batch& batch);
    Vector construct(const planner::Term& term, Batch& batch);
    json::VectorPart evaluate_for(Selection rows, const planner::Term& term, Batch& batch);
    std::span<Vector> evaluate_operands(const planner::Term& term, Batch& batch);

    SubqueryRunner run_subquery_;
    std::map<const planner::Term*, std::shared_ptr<const IndexedCall>> indexed_calls_;
};

}  // namespace orrery::executor
