#include "executor/evaluator.h"

#include <boost/container/small_vector.hpp>
#include <fmt/core.h>

#include "executor/subquery.h"
#include "planner/rewrite/logic.h"

namespace orrery::executor {
namespace {

using json::Value;
using planner::Term;
using planner::TermKind;

}  // namespace

Evaluator::Evaluator(Execution& shared)
    : execution(shared),
      arena(support::arena_limit(shared.memory.limit())),
      item(shared.items.container),
      context(arena, shared.clock, [this] { tick(); }),
      slots_(shared.plan.slot_count + 1) {}

Value Evaluator::evaluate_compound(const Term& term) {
    const auto operand = [&](std::size_t position) { return evaluate(term.operand(position)); };
    switch (term.kind) {
        case TermKind::Constant: return json::view(term.constant);
        case TermKind::Item: return item.whole(arena);
        case TermKind::ItemNumber: return Value::integer(static_cast<std::int64_t>(item.rid_number()));
        case TermKind::Member: return operand(0).at_path(term.names);
        case TermKind::Compare: return functions::apply(term.comparison, operand(0), operand(1));
        case TermKind::In:
            return planner::membership(operand(0), operand(1), execution.bindings.sorted_elements(term.operand(1)));
        case TermKind::Not: return planner::negation(operand(0));
        case TermKind::And:
        case TermKind::Or: return connect(term);
        case TermKind::Coalesce: {
            const Value first = operand(0);
            return first.is_defined() ? first : operand(1);
        }
        case TermKind::Conditional: return operand(operand(0).is_true() ? 1 : 2);
        case TermKind::UserCall: return call_user_function(term);
        case TermKind::Subquery: return evaluate_subquery(term, *this);
        default: return combine(term);
    }
}

Value Evaluator::connect(const Term& term) {
    planner::Connective connective(term.kind == TermKind::Or);
    for (const planner::TermPtr& operand : term.operands) {
        if (connective.add(evaluate(*operand))) break;
    }
    return connective.result();
}

/// The terms that need all of their operands.
Value Evaluator::combine(const Term& term) {
    if (term.kind == TermKind::Object) {
        boost::container::small_vector<json::Member, 8> members;
        for (std::size_t i = 0; i < term.operands.size(); ++i)
            members.push_back({term.names[i].text, evaluate(term.operand(i))});
        return arena.object({members.data(), members.size()});
    }
    boost::container::small_vector<Value, 4> values;
    for (const planner::TermPtr& operand : term.operands) values.push_back(evaluate(*operand));
    const functions::Arguments operands(values.data(), values.size());
    if (term.kind == TermKind::Array) return arena.array(operands);
    assert(term.kind == TermKind::Apply);
    tick();
    return term.function->implementation(operands, context);
}

Value Evaluator::call_user_function(const Term& call) {
    std::vector<Json> arguments;
    arguments.reserve(call.operands.size());
    for (const planner::TermPtr& operand : call.operands) arguments.push_back(json::own(evaluate(*operand)));
    execution.check_interrupts();
    try {
        const Json result = execution.user_functions[call.index](arguments);
        return arena.copy(json::view(result));
    } catch (const std::exception& failure) {
        const auto* error = dynamic_cast<const Error*>(&failure);
        throw Error(error != nullptr ? error->status() : Status::BadRequest,
                    fmt::format("udf.{} failed: {}", execution.plan.user_functions[call.index].name, failure.what()));
    }
}

}  // namespace orrery::executor
