#include "executor/expression/evaluator.h"

#include <fmt/core.h>

#include "executor/expression/comparison.h"
#include "executor/expression/map.h"
#include "planner/rewrite/simplify.h"

namespace orrery::executor {
namespace {

using json::Need;
using json::Tag;
using json::Value;
using planner::Term;
using planner::TermKind;

/// An AND or an OR with more operands frees the vectors of each before the next.
constexpr std::size_t max_operands_kept = 8;

/// Whether a term cannot fail, and costs less for all rows than it would cost to pick out most of them.
bool is_simple_test(const Term& term) {
    return term.kind == TermKind::Compare && term.weight == 3 && !term.is_volatile;
}

}  // namespace

Vector Evaluator::evaluate(const Term& term, Batch& batch, Need need) {
    switch (term.kind) {
        case TermKind::Constant:
        case TermKind::Invariant: return Vector::constant(*workspace.execution.bindings.value_of(term));
        case TermKind::Item:
        case TermKind::Path:
        case TermKind::Variable:
        case TermKind::Member:
        case TermKind::Apply:
            if (const std::optional<Vector> values = read(term, batch, need)) return *values;
            break;
        default: break;
    }
    workspace.tick();
    return compute(term, batch);
}

Selection Evaluator::select(const Term& condition, Batch& batch) {
    const Vector values = evaluate(condition, batch);
    if (values.is_constant()) return values[0].is_true() ? batch.all_rows() : Selection();
    return json::select(json::to_booleans(values, batch.size(), arena), batch.size(), Tag::True, arena);
}

Vector Evaluator::compute(const Term& term, Batch& batch) {
    const std::size_t size = batch.size();
    switch (term.kind) {
        case TermKind::Variable: return batch.find(term.index, arena).values;
        case TermKind::ItemKey:
        case TermKind::ItemNumber: {
            const Variable item = batch.find(item_slot, arena);
            auto& items = static_cast<Items&>(*item.documents);
            return term.kind == TermKind::ItemKey ? items.keys(item.entries, arena)
                                                  : items.numbers(item.entries, arena);
        }
        case TermKind::Member:
            return map_rows(evaluate_operands(term, batch), size, arena,
                            [&](std::span<const Vector> flat, std::size_t count) {
                                Value* out = arena.allocate_array<Value>(count);
                                for (std::size_t row = 0; row < count; ++row)
                                    out[row] = flat[0][row].at_path(term.names);
                                return Vector::of(out);
                            });
        case TermKind::Compare: {
            const Vector left = evaluate_to_compare(term.operand(0), term.operand(1), batch);
            const Vector right = evaluate_to_compare(term.operand(1), term.operand(0), batch);
            return compare(term.comparison, left, right, size, arena);
        }
        case TermKind::Not: return negate(evaluate(term.operand(0), batch), size, arena);
        case TermKind::In: return test_membership(term, batch);
        case TermKind::And:
        case TermKind::Or: return connect_operands(term, batch);
        case TermKind::Coalesce:
        case TermKind::Conditional: return choose(term, batch);
        case TermKind::Array:
        case TermKind::Object: return construct(term, batch);
        case TermKind::Subquery: return run_subquery_(term, batch, *this);
        case TermKind::UserCall: return call_user_function(term, batch);
        default: assert(term.kind == TermKind::Apply); return call(term, batch);
    }
}

std::span<Vector> Evaluator::evaluate_operands(const Term& term, Batch& batch) {
    const std::span operands(arena.allocate_array<Vector>(term.operands.size()), term.operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i)
        operands[i] = evaluate(term.operand(i), batch, term.function != nullptr ? term.function->need(i) : Need::All);
    return operands;
}

Vector Evaluator::call(const Term& term, Batch& batch) {
    if (const std::optional<Vector> found = search(term, batch)) return *found;
    if (planner::means(term, functions::Meaning::Membership) && term.operands.size() == 3) {
        const std::optional<Value> wanted = workspace.execution.bindings.value_of(term.operand(1));
        const std::optional<Value> is_partial = workspace.execution.bindings.value_of(term.operand(2));
        if (wanted && is_partial && is_partial->is_boolean()) {
            if (const auto found = search_arrays(term.operand(0), *wanted, is_partial->is_true(), batch)) return *found;
        }
    }
    const auto kernel = [&](std::span<const Vector> flat, std::size_t count) {
        return functions::call_for_rows(*term.function, flat, count, workspace.calls);
    };
    const std::span<Vector> operands = evaluate_operands(term, batch);
    if (term.function->purity == functions::Purity::Pure) return map_rows(operands, batch.size(), arena, kernel);
    for (Vector& operand : operands) operand = json::flatten(operand, batch.size(), arena);
    return kernel(operands, batch.size());
}

Vector Evaluator::call_user_function(const Term& term, Batch& batch) {
    const Execution& execution = workspace.execution;
    const std::span<const Vector> operands = evaluate_operands(term, batch);
    Value* out = arena.allocate_array<Value>(batch.size());
    std::vector<Json> arguments(operands.size());
    for (std::size_t row = 0; row < batch.size(); ++row) {
        for (std::size_t i = 0; i < operands.size(); ++i) arguments[i] = json::own(operands[i][row]);
        execution.check_interrupts();
        Json result;
        try {
            result = execution.user_functions[term.index](arguments);
        } catch (const std::exception& failure) {
            const auto* error = dynamic_cast<const Error*>(&failure);
            throw Error(
                error != nullptr ? error->status() : Status::BadRequest,
                fmt::format("udf.{} failed: {}", execution.plan.user_functions[term.index].name, failure.what()));
        }
        out[row] = arena.copy(json::view(result));
    }
    return Vector::of(out);
}

Vector Evaluator::test_membership(const Term& term, Batch& batch) {
    const Vector needles = evaluate(term.operand(0), batch);
    if (needles.is_constant()) {
        if (const std::optional<Vector> found = search_arrays(term.operand(1), needles[0], false, batch)) return *found;
    }
    return find_in_list(needles, evaluate(term.operand(1), batch),
                        workspace.execution.bindings.sorted_elements(term.operand(1)), batch.size(), arena);
}

/// As in the interpreter, an operand is evaluated only for the rows that those before it have left open.
Vector Evaluator::connect_operands(const Term& term, Batch& batch) {
    const std::size_t size = batch.size();
    const Tag decisive = term.kind == TermKind::Or ? Tag::True : Tag::False;
    Tag* results = arena.allocate_array<Tag>(size);
    std::fill_n(results, size, decisive == Tag::True ? Tag::False : Tag::True);

    for (const planner::TermPtr& operand : term.operands) {
        const json::Arena::Mark mark = arena.mark();
        Selection open =
            &operand == term.operands.data() ? batch.all_rows() : json::select_other(results, size, decisive, arena);
        if (open.empty()) break;
        if (is_simple_test(*operand) && open.size() > size / 4) open = batch.all_rows();

        if (open.size() == size && term.operands.size() <= max_operands_kept) {
            connect(decisive, results, open, json::to_booleans(evaluate(*operand, batch), size, arena));
        } else {
            Batch part(batch, open);
            connect(decisive, results, open, json::to_booleans(evaluate(*operand, part), open.size(), arena));
            arena.rewind(mark);
        }
    }
    return Vector::of(results);
}

json::VectorPart Evaluator::evaluate_for(Selection rows, const Term& term, Batch& batch) {
    if (rows.empty()) return {};
    Batch part(batch, rows);
    return {rows, evaluate(term, part)};
}

/// Each branch is evaluated only for the rows that take it.
Vector Evaluator::choose(const Term& term, Batch& batch) {
    const std::size_t size = batch.size();
    const Vector first = evaluate(term.operand(0), batch);
    const bool is_coalesce = term.kind == TermKind::Coalesce;
    // A value equals itself unless it is undefined or NaN, and NaN gives false.
    const Tag* tags = json::to_booleans(
        is_coalesce ? compare(functions::Comparison::Equal, first, first, size, arena) : first, size, arena);
    const Selection otherwise = is_coalesce ? json::select(tags, size, Tag::Undefined, arena)
                                            : json::select_other(tags, size, Tag::True, arena);
    const Term& alternative = *term.operands.back();

    if (otherwise.size() == size) return evaluate(alternative, batch);
    if (otherwise.empty()) return is_coalesce ? first : evaluate(term.operand(1), batch);
    const json::VectorPart parts[] = {
        is_coalesce ? json::VectorPart{batch.all_rows(), first}
                    : evaluate_for(json::select(tags, size, Tag::True, arena), term.operand(1), batch),
        evaluate_for(otherwise, alternative, batch)};
    return json::scatter(parts, size, arena);
}

Vector Evaluator::construct(const Term& term, Batch& batch) {
    return map_rows(evaluate_operands(term, batch), batch.size(), arena,
                    [&](std::span<const Vector> flat, std::size_t count) {
                        Value* out = arena.allocate_array<Value>(count);
                        Value* entries = arena.allocate_array<Value>(flat.size());
                        const Value** columns = arena.allocate_array<const Value*>(flat.size());
                        for (std::size_t i = 0; i < flat.size(); ++i)
                            columns[i] = json::to_values(flat[i], count, arena);
                        for (std::size_t row = 0; row < count; ++row) {
                            for (std::size_t i = 0; i < flat.size(); ++i) entries[i] = columns[i][row];
                            out[row] = term.kind == TermKind::Object ? arena.object(term.names, entries)
                                                                     : arena.array({entries, flat.size()});
                        }
                        return Vector::of(out);
                    });
}

}  // namespace orrery::executor
