#include "planner/predicate/key_analysis.h"

#include <algorithm>
#include <cmath>

#include "parser/printer.h"
#include "planner/rewrite/logic.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

using functions::Comparison;
using json::Value;
namespace operators = functions::operators;

const json::PropertyName id_name("id");
const Candidate booleans[] = {{Value::boolean(false)}, {Value::boolean(true)}};

CandidateSet only(bool outcome) {
    return {&booleans[outcome ? 1 : 0], 1};
}

bool all_known(CandidateSet values) {
    return values.empty() || values.back().is_known();
}

/// Whether every value that equals `value` also behaves like it. -0 equals 0, large integers equal their neighbours,
/// and equal objects may differ in member order.
bool equals_only_itself(Value value) {
    if (value.is_number()) return value.as_number() != 0 && std::abs(value.as_number()) < 0x1p53;
    return !value.is_container();
}

bool holds_no_object(Knowledge list) {
    if (!list) return false;
    for (const Value element : list->elements()) {
        if (element.is_object()) return false;
    }
    return true;
}

}  // namespace

KeyAnalysis::KeyAnalysis(const Bindings& bindings, const partition::KeyDefinition& key, json::Arena& arena)
    : BoundEvaluator(bindings, arena), bindings_(bindings), arena_(arena), id_dimension_(key.levels()) {
    for (std::size_t level = 0; level < key.levels(); ++level) {
        paths_[level] = key.paths()[level].names;
        if (paths_[level].size() == 1 && paths_[level][0] == id_name) id_dimension_ = level;
    }
    paths_[id_dimension_] = {&id_name, 1};
}

template <typename CoverOf>
Cover KeyAnalysis::all_or_any(bool needs_all, std::span<const TermPtr> terms, const CoverOf& cover_of) {
    Cover cover = needs_all ? algebra_.everything() : algebra_.nothing();
    for (const TermPtr& term : terms) {
        Cover part = cover_of(*term);
        cover = needs_all ? algebra_.intersect(std::move(cover), std::move(part))
                          : CoverAlgebra::unite(std::move(cover), part);
    }
    return cover;
}

Cover KeyAnalysis::keys_passing(const Block& block) {
    Cover cover = algebra_.everything();
    for (const Step& step : block.steps) {
        if (step.kind == Step::Kind::Iterate && step.term->is_invariant()) loops_over_lists_.push_back(&step);
        if (step.kind == Step::Kind::Filter)
            cover = algebra_.intersect(std::move(cover), preimage(*step.term, only(true)));
    }
    return cover;
}

Cover KeyAnalysis::preimage(const Term& term, CandidateSet values) {
    if (values.empty()) return algebra_.nothing();
    if (const auto dimension = dimension_of(term)) return algebra_.where(*dimension, values);
    if (!all_known(values)) return algebra_.everything();
    if (const Knowledge value = bindings_.value_of(term)) {
        return std::binary_search(values.begin(), values.end(), Candidate{*value}) ? algebra_.everything()
                                                                                   : algebra_.nothing();
    }
    if (term.kind == TermKind::Coalesce) {
        CoverAlgebra::Candidates or_undefined = algebra_.candidates();
        or_undefined.assign(values.begin(), values.end());
        Cover fallback = preimage(term.operand(1), values);
        if (!fallback.empty()) or_undefined.push_back({});
        return preimage(term.operand(0), algebra_.set_of(std::move(or_undefined)));
    }
    if (term.kind == TermKind::Conditional) {
        Cover consequent = algebra_.intersect(preimage(term.operand(0), only(true)), preimage(term.operand(1), values));
        return CoverAlgebra::unite(std::move(consequent), preimage(term.operand(2), values));
    }
    // Asking about one outcome at a time keeps the work linear in the size of the term.
    if (values.size() == 1 && values[0].value.is_boolean()) return preimage_of_test(term, values[0].value.is_true());
    return preimage_of_call(term, values);
}

/// The functions that can be inverted: `ABS(x) = 1` is `x IN (-1, 1)`.
Cover KeyAnalysis::preimage_of_call(const Term& call, CandidateSet values) {
    const bool is_absolute = calls(call, "ABS");
    if (!is_absolute && call.function != &operators::negate) return algebra_.everything();
    CoverAlgebra::Candidates arguments = algebra_.candidates();
    for (const Candidate& result : values) {
        if (!result.value.is_defined()) return algebra_.everything();
        if (!result.value.is_number() || (is_absolute && result.value.as_number() < 0)) continue;
        arguments.push_back({Value::number(-result.value.as_number())});
        if (is_absolute) arguments.push_back(result);
    }
    return preimage(call.operand(0), algebra_.set_of(std::move(arguments)));
}

Cover KeyAnalysis::preimage_of_test(const Term& test, bool outcome) {
    switch (test.kind) {
        case TermKind::Not: return preimage(test.operand(0), only(!outcome));
        case TermKind::And:
        case TermKind::Or:
            // AND is true, and OR is false, only where all operands are; the other outcome needs just one.
            return all_or_any((test.kind == TermKind::And) == outcome, test.operands,
                              [&](const Term& operand) { return preimage(operand, only(outcome)); });
        case TermKind::Apply: return preimage_of_predicate(test, outcome);
        case TermKind::Compare:
            if (test.comparison != (outcome ? Comparison::Equal : Comparison::NotEqual)) break;
            return where_equal(test.operand(0), test.operand(1));
        case TermKind::In:
            if (!outcome) break;
            return where_element(test.operand(0), test.operand(1));
        case TermKind::Subquery:
            // An aggregate gives a row even where nothing passes the filters.
            if (!outcome || test.subquery != syntax::SubqueryKind::Exists || test.block->grouping) break;
            return keys_passing(*test.block);
        default: break;
    }
    return algebra_.everything();
}

/// The built-in tests that hold for only a few values.
Cover KeyAnalysis::preimage_of_predicate(const Term& call, bool outcome) {
    if (!outcome)
        return calls(call, "IS_DEFINED") ? preimage(call.operand(0), algebra_.set_of(Value())) : algebra_.everything();
    if (calls(call, "IS_NULL")) return preimage(call.operand(0), algebra_.set_of(Value::null()));
    if (calls(call, "IS_BOOL")) return preimage(call.operand(0), booleans);

    const auto third_or = [&](Value absent) {
        return call.operands.size() < 3 ? absent : bindings_.value_of(call.operand(2));
    };
    const Knowledge is_loose = third_or(Value::boolean(false));
    const bool is_exact = is_loose && is_loose->is_false();
    if (calls(call, "StringEquals") && is_exact) return where_equal(call.operand(0), call.operand(1));
    // A partial match differs from equality only between two objects.
    if (calls(call, "ARRAY_CONTAINS") && (is_exact || holds_no_object(bindings_.value_of(call.operand(0)))))
        return where_element(call.operand(1), call.operand(0));
    if (const bool needs_all = calls(call, "ARRAY_CONTAINS_ALL"); needs_all || calls(call, "ARRAY_CONTAINS_ANY")) {
        return all_or_any(needs_all, std::span(call.operands).subspan(1),
                          [&](const Term& needle) { return where_element(needle, call.operand(0)); });
    }
    if (call.function != &operators::like) return algebra_.everything();
    const Knowledge pattern = bindings_.value_of(call.operand(1));
    const Knowledge escape = third_or(Value::string(""));
    if (!pattern || !pattern->is_string() || !escape || !escape->is_string()) return algebra_.everything();
    const auto literal = functions::literal_of_like_pattern(pattern->as_string(), escape->as_string());
    return literal ? preimage(call.operand(0), algebra_.set_of(arena_.string(*literal))) : algebra_.everything();
}

Cover KeyAnalysis::where_equal(const Term& left, const Term& right) {
    if (const Term* list = list_behind(right)) return where_element(left, *list);
    if (const Term* list = list_behind(left)) return where_element(right, *list);
    if (!right.is_invariant()) return left.is_invariant() ? where_equal(right, left) : algebra_.everything();
    const Candidate value = candidate_for(right, Candidate::Kind::Unknown);
    if (!value.value.is_defined()) return algebra_.nothing();
    CoverAlgebra::Candidates values = algebra_.candidates();
    values.push_back(value);
    return preimage(left, algebra_.set_of(std::move(values)));
}

Cover KeyAnalysis::where_element(const Term& needle, const Term& list) {
    if (!list.is_invariant()) {
        if (list.kind != TermKind::Array || !needle.is_invariant()) return algebra_.everything();
        return all_or_any(false, list.operands, [&](const Term& element) { return where_equal(element, needle); });
    }
    if (!needle.reads_item) return algebra_.everything();
    CoverAlgebra::Candidates values = algebra_.candidates();
    const Term& definition =
        list.kind == TermKind::Invariant ? *bindings_.plan().invariants[list.index].definition : list;
    if (const Knowledge known = bindings_.value_of(list)) {
        for (const Value element : known->elements()) values.push_back({element});
    } else if (definition.kind == TermKind::Array) {
        for (const TermPtr& element : definition.operands)
            values.push_back(candidate_for(*element, Candidate::Kind::Unknown));
        std::erase(values, Candidate{});
    } else {
        values.push_back(candidate_for(list, Candidate::Kind::UnknownElements));
    }
    return preimage(needle, algebra_.set_of(std::move(values)));
}

/// The invariant list whose elements `term` runs over, as `t` does in `JOIN t IN (SELECT VALUE @list)`.
const Term* KeyAnalysis::list_behind(const Term& term) const {
    if (term.kind != TermKind::Variable) return nullptr;
    const auto loop = std::find_if(loops_over_lists_.begin(), loops_over_lists_.end(),
                                   [&](const Step* step) { return step->slot == term.index; });
    return loop != loops_over_lists_.end() ? (*loop)->term.get() : nullptr;
}

Candidate KeyAnalysis::candidate_for(const Term& invariant, Candidate::Kind kind_if_unknown) {
    if (const Knowledge value = evaluate(invariant)) return {*value};
    return {arena_.string(invariant.source != nullptr ? parser::print(*invariant.source) : "?"), kind_if_unknown};
}

std::optional<std::size_t> KeyAnalysis::dimension_of(const Term& term) const {
    if (!term.reads_item) return std::nullopt;
    for (std::size_t dimension = 0; dimension < dimension_count && !paths_[dimension].empty(); ++dimension) {
        if (matched_names(term, paths_[dimension]) == paths_[dimension].size()) return dimension;
    }
    return std::nullopt;
}

/// How many names `term` follows from the item, if those are the first ones of `path`.
std::optional<std::size_t> KeyAnalysis::matched_names(const Term& term,
                                                      std::span<const json::PropertyName> path) const {
    if (term.kind == TermKind::Item) return 0;
    const bool is_subscript = term.function == &operators::subscript;
    if (term.kind != TermKind::Path && term.kind != TermKind::Member && !is_subscript) return std::nullopt;
    const auto before = term.kind == TermKind::Path ? 0 : matched_names(term.operand(0), path);
    if (!before) return std::nullopt;

    const auto rest = path.subspan(*before);
    if (is_subscript) {
        const Knowledge name = bindings_.value_of(term.operand(1));
        if (name && name->is_string() && !rest.empty() && name->as_string() == rest[0].text) return *before + 1;
    } else if (term.names.size() <= rest.size() && std::equal(term.names.begin(), term.names.end(), rest.begin())) {
        return *before + term.names.size();
    }
    return std::nullopt;
}

bool KeyAnalysis::may_pass(const Block& block, const Assumption& assumption) {
    assumption_ = assumption;
    const bool passes = std::all_of(block.steps.begin(), block.steps.end(), [&](const Step& step) {
        const Knowledge verdict = step.kind == Step::Kind::Filter ? evaluate(*step.term) : std::nullopt;
        return !verdict || verdict->is_true();
    });
    assumption_ = {};
    return passes;
}

Knowledge KeyAnalysis::leaf(const Term& term) {
    if (term.kind != TermKind::Path) return BoundEvaluator::leaf(term);
    const Knowledge value = assumed_value(term);
    return value && equals_only_itself(*value) ? value : std::nullopt;
}

Knowledge KeyAnalysis::comparable(const Term& term) {
    return term.kind == TermKind::Path ? assumed_value(term) : evaluate(term);
}

Knowledge KeyAnalysis::assumed_value(const Term& term) const {
    const auto dimension = dimension_of(term);
    const Candidate* candidate = dimension ? assumption_[*dimension] : nullptr;
    return candidate != nullptr && candidate->is_known() ? Knowledge(candidate->value) : std::nullopt;
}

}  // namespace orrery::planner
