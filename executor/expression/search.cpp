// The part of the evaluator that asks search indexes in place of reading texts and vectors.

#include "executor/expression/evaluator.h"
#include "executor/search/indexed_call.h"
#include "planner/rewrite/simplify.h"

namespace orrery::executor {

const IndexedCall* Evaluator::indexed(const planner::Term& call) {
    if (!call.has_index) return nullptr;
    const auto [known, is_new] = indexed_calls_.try_emplace(&call);
    if (is_new) known->second = prepare_indexed_call(call, workspace);
    return known->second.get();
}

std::optional<Vector> Evaluator::search(const planner::Term& call, Batch& batch) {
    const IndexedCall* prepared = indexed(call);
    const std::optional<Place> place = prepared != nullptr ? place_of(prepared->subject, batch) : std::nullopt;
    return place ? prepared->values(*place, workspace) : std::nullopt;
}

Vector Evaluator::evaluate_to_compare(const planner::Term& term, const planner::Term& other, Batch& batch) {
    const IndexedCall* prepared = planner::means(term, functions::Meaning::Distance) ? indexed(term) : nullptr;
    if (prepared == nullptr) return evaluate(term, batch);
    const json::Value limit = workspace.execution.bindings.value_of(other).value_or(json::Value());
    const std::optional<Place> place = limit.is_number() ? place_of(prepared->subject, batch) : std::nullopt;
    const auto bounds = place ? prepared->bounds(*place, IndexedCall::no_cutoff, workspace) : std::nullopt;
    if (!bounds) return evaluate(term, batch);

    // Where the limit lies outside a row's bounds, any number between them compares as the distance does.
    bool* is_defined = arena.allocate_array<bool>(batch.size());
    Index* doubtful = arena.allocate_array<Index>(batch.size());
    std::size_t count = 0;
    for (std::size_t row = 0; row < batch.size(); ++row) {
        is_defined[row] = bounds->highs[row] != Bounds::undefined;
        doubtful[count] = static_cast<Index>(row);
        count += bounds->lows[row] <= limit.as_number() && limit.as_number() <= bounds->highs[row] ? 1 : 0;
    }
    const Vector stand_ins = Vector::of(bounds->lows, is_defined);
    if (count == 0) return stand_ins;
    const json::VectorPart parts[] = {{batch.all_rows(), stand_ins}, evaluate_for({doubtful, count}, term, batch)};
    return json::scatter(parts, batch.size(), arena);
}

}  // namespace orrery::executor
