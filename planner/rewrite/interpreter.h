#pragma once

#include <optional>
#include <span>

#include "core/functions/call_context.h"
#include "planner/logical/term.h"

namespace orrery::planner {

/// The scalar interpreter, which defines what a term means for one row. It evaluates as far as it can with what it
/// knows: `false AND x` is false, whatever x is. On its own it knows the constants; a subclass adds parameters or
/// paths.
class Interpreter {
public:
    /// Results borrow from `arena` and from the terms.
    explicit Interpreter(json::Arena& arena, functions::Tick tick = [] {});
    virtual ~Interpreter() = default;

    /// Gives nothing if the value cannot be known. Undefined is a known value.
    std::optional<json::Value> try_evaluate(const Term& term);

protected:
    /// The value of a parameter, a variable, a part of the item, a subquery or a user-defined call.
    virtual std::optional<json::Value> leaf(const Term& /*term*/) { return std::nullopt; }
    /// Any value that is equal to `term`, which is all that a comparison needs.
    virtual std::optional<json::Value> comparable(const Term& term) { return try_evaluate(term); }
    /// The elements of the array `list` in order, if they are at hand.
    virtual std::span<const json::Value> sorted_elements(const Term& /*list*/) { return {}; }

private:
    std::optional<json::Value> connect(const Term& term);
    std::optional<json::Value> compare(const Term& term);
    std::optional<json::Value> choose(const Term& term);
    std::optional<json::Value> combine(const Term& term);

    functions::CallContext context_;
};

}  // namespace orrery::planner
