#include "planner/rewrite/interpreter.h"

#include <boost/container/small_vector.hpp>

#include "planner/rewrite/logic.h"

namespace orrery::planner {
namespace {

/// Never read: a function that needs the time is volatile, and is left unknown.
const functions::QueryClock no_clock{};

}  // namespace

Interpreter::Interpreter(json::Arena& arena, functions::Tick tick) : context_(arena, no_clock, std::move(tick)) {}

std::optional<json::Value> Interpreter::try_evaluate(const Term& term) {
    using enum TermKind;
    switch (term.kind) {
        case Constant: return json::view(term.constant);
        case Parameter:
        case Invariant:
        case Item:
        case ItemNumber:
        case ItemKey:
        case Path:
        case Variable:
        case UserCall:
        case Subquery: return leaf(term);
        case And:
        case Or: return connect(term);
        case Compare:
        case In: return compare(term);
        case Coalesce:
        case Conditional: return choose(term);
        case Member:
        case Apply:
        case Not:
        case Array:
        case Object: return term.is_volatile ? std::nullopt : combine(term);
    }
    return std::nullopt;
}

std::optional<json::Value> Interpreter::connect(const Term& term) {
    Connective connective(term.kind == TermKind::Or);
    bool all_known = true;
    for (const TermPtr& operand : term.operands) {
        const std::optional<json::Value> value = try_evaluate(*operand);
        if (value && connective.add(*value)) return connective.result();
        all_known &= value.has_value();
    }
    return all_known ? std::optional(connective.result()) : std::nullopt;
}

std::optional<json::Value> Interpreter::compare(const Term& term) {
    const std::optional<json::Value> left = comparable(term.operand(0));
    const std::optional<json::Value> right = comparable(term.operand(1));
    if ((left && !left->is_defined()) || (right && !right->is_defined())) return json::Value();
    if (!left || !right) return std::nullopt;
    if (term.kind == TermKind::In) return membership(*left, *right, sorted_elements(term.operand(1)));
    return functions::apply(term.comparison, *left, *right);
}

std::optional<json::Value> Interpreter::choose(const Term& term) {
    const std::optional<json::Value> first = try_evaluate(term.operand(0));
    if (!first) return std::nullopt;
    if (term.kind == TermKind::Coalesce) return first->is_defined() ? first : try_evaluate(term.operand(1));
    return try_evaluate(term.operand(first->is_true() ? 1 : 2));
}

/// The terms that need all of their operands.
std::optional<json::Value> Interpreter::combine(const Term& term) {
    boost::container::small_vector<json::Value, 4> values;
    for (const TermPtr& operand : term.operands) {
        const std::optional<json::Value> value = try_evaluate(*operand);
        if (!value) return std::nullopt;
        values.push_back(*value);
    }
    context_.tick();
    const functions::Arguments operands(values.data(), values.size());
    switch (term.kind) {
        case TermKind::Member: return operands[0].at_path(term.names);
        case TermKind::Not: return negation(operands[0]);
        case TermKind::Apply: return term.function->implementation(operands, context_);
        case TermKind::Array: return context_.arena().array(operands);
        default: {
            std::vector<json::Member> members;
            for (std::size_t i = 0; i < operands.size(); ++i) members.push_back({term.names[i].text, operands[i]});
            return context_.arena().object(members);
        }
    }
}

}  // namespace orrery::planner
