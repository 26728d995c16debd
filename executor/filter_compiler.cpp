// The logic has three values, so NOT is no complement. It is pushed inwards instead: each part of a condition is
// compiled to find the rows on which it is true, or else those on which it is false.

#include "executor/filter_compiler.h"

#include <algorithm>

#include "planner/rewrite/simplify.h"

namespace orrery::executor {
namespace {

using filters::Filter;
using json::Value;
using planner::Step;
using planner::Term;
using planner::TermKind;
using planner::TermPtr;

template <typename Terms, typename Compile>
std::vector<Filter> compile_each(const Terms& terms, const Compile& compile) {
    std::vector<Filter> parts;
    for (const auto& term : terms) parts.push_back(compile(term));
    return parts;
}

class Compiler {
public:
    explicit Compiler(ColumnSource source) : source_(source) {}

    /// The rows on which `term` has the value `wanted`.
    Filter compile(const TermPtr& term, bool wanted) {
        if (const planner::Knowledge known = value_of(*term))
            return filters::constant(wanted ? known->is_true() : known->is_false());
        if (term->kind == TermKind::Not) return compile(term->operands[0], !wanted);
        if (term->kind == TermKind::And || term->kind == TermKind::Or) {
            auto parts = compile_each(term->operands, [&](const TermPtr& operand) { return compile(operand, wanted); });
            return (term->kind == TermKind::And) == wanted ? filters::all_of(std::move(parts))
                                                           : filters::any_of(std::move(parts));
        }
        if (auto [array, test] = compile_array_test(*term); test) {
            test = filters::some_element(*array, std::move(test), source_);
            return wanted ? std::move(test) : filters::array_without(*array, std::move(test), source_);
        }

        std::optional<ColumnTerm> of_one_column = ColumnTerm::make(term, source_);
        if (term->kind == TermKind::Compare && !(of_one_column && of_one_column->has_few_cuts())) {
            auto left = NumberExpression::make(term->operands[0], source_);
            auto right = NumberExpression::make(term->operands[1], source_);
            if (left && right) return filters::number_test(term->comparison, std::move(left), std::move(right), wanted);
        }
        return of_one_column ? filters::column_test(std::move(*of_one_column), wanted, source_) : filters::undecided();
    }

    /// For steps that begin with a loop over a path and filters on its elements: the rows that get past those.
    /// Null for any other steps.
    Filter compile_loop(std::span<const Step> steps) {
        if (steps.empty() || steps[0].kind != Step::Kind::Iterate || steps[0].term->kind != TermKind::Path)
            return nullptr;
        const ElementVariable element{steps[0].slot, *steps[0].term};
        Term conjunction{.kind = TermKind::And};
        for (const Step& step : steps.subspan(1, count_leading_filters(steps.subspan(1))))
            conjunction.operands.push_back(step.term);
        if (conjunction.operands.empty()) return nullptr;
        if (conjunction.operands.size() == 1) return compile_for_element(conjunction.operands[0], element);
        return compile_for_element(planner::make_term(std::move(conjunction)), element);
    }

private:
    struct ArrayTest {
        const Term* array = nullptr;
        Filter test{};  ///< Null if the term is no test of an array's elements.
    };

    planner::Knowledge value_of(const Term& term) const { return source_.evaluator.execution.bindings.value_of(term); }

    /// On an array, each of these terms is either true or false.
    ArrayTest compile_array_test(const Term& term) {
        if (term.kind == TermKind::Subquery && term.subquery == syntax::SubqueryKind::Exists)
            return compile_exists(*term.block);
        const TermPtr element = planner::make_variable(source_.evaluator.spare_slot());
        if (term.kind == TermKind::In && term.operand(1).kind == TermKind::Path) {
            const Value wanted = value_of(term.operand(0)).value_or(Value());
            return wanted.is_defined() ? ArrayTest{&term.operand(1), compile_contains(term.operand(1), element, wanted)}
                                       : ArrayTest{};
        }
        const bool is_single = planner::calls(term, "ARRAY_CONTAINS");
        const bool needs_all = planner::calls(term, "ARRAY_CONTAINS_ALL");
        if (!(is_single || needs_all || planner::calls(term, "ARRAY_CONTAINS_ANY")) ||
            term.operand(0).kind != TermKind::Path)
            return {};

        std::vector<Value> wanted;
        for (const TermPtr& operand : std::span(term.operands).subspan(1))
            wanted.push_back(value_of(*operand).value_or(Value()));
        // Whether a match may be partial makes no difference to what `compile_contains` promises.
        if (is_single && wanted.size() == 2 && wanted.back().is_boolean()) wanted.pop_back();
        if (wanted.empty() || (is_single && wanted.size() > 1) ||
            !std::all_of(wanted.begin(), wanted.end(), std::mem_fn(&Value::is_defined)))
            return {};
        auto parts =
            compile_each(wanted, [&](Value value) { return compile_contains(term.operand(0), element, value); });
        return {&term.operand(0), needs_all ? filters::all_of(std::move(parts)) : filters::any_of(std::move(parts))};
    }

    /// Some element of `array` has `wanted` at the place that `part` names.
    Filter compile_contains(const Term& array, const TermPtr& part, Value wanted) {
        const planner::Slot slot = source_.evaluator.spare_slot();
        if (!wanted.is_container()) {
            const Term equality{.kind = TermKind::Compare,
                                .operands = {part, planner::make_constant(json::own(wanted))},
                                .comparison = functions::Comparison::Equal};
            return compile_for_element(planner::make_term(equality), {slot, array});
        }
        std::vector<Filter> parts;
        for (const auto [name, value] : wanted.members()) {
            Term member{.kind = TermKind::Member, .operands = {planner::make_variable(slot)}, .names = part->names};
            member.names.emplace_back(std::string(name));
            parts.push_back(compile_contains(array, planner::make_term(std::move(member)), value));
        }
        return filters::only_if(filters::all_of(std::move(parts)));
    }

    ArrayTest compile_exists(const planner::Block& block) {
        Filter test = block.grouping ? nullptr : compile_loop(block.steps);
        if (!test) return {};
        const Term& row = *block.projection;
        const bool has_row =
            (row.kind == TermKind::Variable && row.index == block.steps[0].slot) || planner::is_always_defined(row);
        const bool is_exact =
            has_row && count_leading_filters(std::span(block.steps).subspan(1)) == block.steps.size() - 1;
        return {block.steps[0].term.get(), is_exact ? std::move(test) : filters::only_if(std::move(test))};
    }

    /// The rows that have an element on which `term` is true. A column does not say which element an entry is of.
    Filter compile_for_element(const TermPtr& term, const ElementVariable& element) {
        const auto compile_operands = [&] {
            return compile_each(term->operands,
                                [&](const TermPtr& operand) { return compile_for_element(operand, element); });
        };
        if (term->kind == TermKind::Or) return filters::any_of(compile_operands());
        if (std::optional<ColumnTerm> of_one_column = ColumnTerm::make(term, source_, &element)) {
            // An element that lacks the property has no entry.
            const ColumnTerm::Outcome if_missing = of_one_column->outcome_if_missing();
            if (if_missing && !if_missing->is_true())
                return filters::column_test(std::move(*of_one_column), true, source_);
        }
        return term->kind == TermKind::And ? filters::only_if(filters::all_of(compile_operands()))
                                           : filters::undecided();
    }

    ColumnSource source_;
};

}  // namespace

Filter compile_filter(const TermPtr& condition, ColumnSource source) {
    return Compiler(source).compile(condition, true);
}

std::size_t count_leading_filters(std::span<const Step> steps) {
    return static_cast<std::size_t>(
        std::find_if(steps.begin(), steps.end(), [](const Step& step) { return step.kind != Step::Kind::Filter; }) -
        steps.begin());
}

Filter compile_filter(std::span<const Step> steps, ColumnSource source) {
    Compiler compiler(source);
    const std::size_t count = count_leading_filters(steps);
    Filter filter = filters::all_of(
        compile_each(steps.first(count), [&](const Step& step) { return compiler.compile(step.term, true); }));
    Filter join = compiler.compile_loop(steps.subspan(count));
    return join ? filters::narrowed(std::move(filter),
                                    filters::some_element(*steps[count].term, std::move(join), source))
                : std::move(filter);
}

}  // namespace orrery::executor
