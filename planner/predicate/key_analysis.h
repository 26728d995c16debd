#pragma once

// What a query's filters say about the key of an item that passes them.
//
// There is one question, asked recursively: for which keys can this term take one of these values? For a filter the
// value is `true`. NOT passes the question on with the values negated, `x = 5` asks it of `x` with the value 5, and a
// key's own path answers it. For any term that is not understood the answer is "every key", which is always correct.

#include <optional>

#include "core/partition/key_definition.h"
#include "planner/bindings.h"
#include "planner/predicate/key_cover.h"

namespace orrery::planner {

class KeyAnalysis : private BoundEvaluator {
public:
    /// Results borrow from `bindings`, `arena` and this object.
    KeyAnalysis(const Bindings& bindings, const partition::KeyDefinition& key, json::Arena& arena);

    /// The keys of every item from which `block` can give a row, before grouping.
    Cover keys_passing(const Block& block);

    /// For each dimension, a candidate or null.
    using Assumption = std::array<const Candidate*, dimension_count>;
    /// False only if no item with these values passes the filters of `block`.
    bool may_pass(const Block& block, const Assumption& assumption);

    /// The dimension that `term` is the value of.
    std::optional<std::size_t> dimension_of(const Term& term) const;
    /// A level of the key where that is `/id`, and otherwise the dimension after the levels.
    std::size_t id_dimension() const { return id_dimension_; }

private:
    Cover preimage(const Term& term, CandidateSet values);
    Cover preimage_of_call(const Term& call, CandidateSet values);
    Cover preimage_of_test(const Term& test, bool outcome);
    Cover preimage_of_predicate(const Term& call, bool outcome);
    Cover where_equal(const Term& left, const Term& right);
    Cover where_element(const Term& needle, const Term& list);
    /// The intersection or the union of a cover for each term.
    template <typename CoverOf>
    Cover all_or_any(bool needs_all, std::span<const TermPtr> terms, const CoverOf& cover_of);
    const Term* list_behind(const Term& term) const;
    Candidate candidate_for(const Term& invariant, Candidate::Kind kind_if_unknown);
    std::optional<std::size_t> matched_names(const Term& term, std::span<const json::PropertyName> path) const;

    Knowledge leaf(const Term& term) override;
    Knowledge comparable(const Term& term) override;
    Knowledge assumed_value(const Term& term) const;

    const Bindings& bindings_;
    json::Arena& arena_;
    CoverAlgebra algebra_;
    std::array<std::span<const json::PropertyName>, dimension_count> paths_;
    std::size_t id_dimension_;
    std::vector<const Step*> loops_over_lists_;
    Assumption assumption_{};
};

}  // namespace orrery::planner
