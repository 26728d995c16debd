#pragma once

#include <optional>
#include <span>

#include "core/functions/call_context.h"
#include "planner/term.h"

namespace orrery::planner {

/// A value, or nothing where it cannot be known yet. Undefined is a known value.
using Knowledge = std::optional<json::Value>;

/// Evaluates terms as far as is possible without a row: `false AND x` is known, whatever x is. On its own it knows
/// the constants; a subclass adds what it knows about parameters or paths.
class PartialEvaluator {
public:
    /// Results borrow from `arena` and from the terms.
    explicit PartialEvaluator(json::Arena& arena, functions::Tick tick = [] {});
    virtual ~PartialEvaluator() = default;

    Knowledge evaluate(const Term& term);

protected:
    /// The value of a term without operands, other than a constant.
    virtual Knowledge leaf(const Term& /*term*/) { return std::nullopt; }
    /// Any value that is equal to `term`, which is all that a comparison needs.
    virtual Knowledge comparable(const Term& term) { return evaluate(term); }
    /// The elements of the array `list` in order, if they are at hand.
    virtual std::span<const json::Value> sorted_elements(const Term& /*list*/) { return {}; }

private:
    Knowledge connect(const Term& term);
    Knowledge compare(const Term& term);
    Knowledge choose(const Term& term);
    Knowledge combine(const Term& term);

    functions::CallContext context_;
};

}  // namespace orrery::planner
