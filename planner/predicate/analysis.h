#pragma once

// Finds the constraint of a query's filters.
//
// It asks one question, recursively: for which items can this term take one of these values? That set is the term's
// *preimage*. For a filter the value is `true`. NOT passes the question on with the values negated, `x = 5` asks it of
// `x` with the value 5, and a path answers it. For a term that is not understood the answer is "every item", which is
// always correct.

#include "planner/predicate/constraint.h"
#include "planner/rewrite/bindings.h"

namespace orrery::planner {

/// The constraint that holds for every item from which the plan can give a row, or count one in a group. It borrows
/// from `bindings` and from `arena`.
Constraint analyse_filters(const Bindings& bindings, json::Arena& arena);

/// Sorts `values`, and returns a copy in `arena` without repeats.
CandidateSet make_candidate_set(std::span<Candidate> values, json::Arena& arena);

}  // namespace orrery::planner
