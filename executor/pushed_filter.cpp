// The logic has three values, so NOT is no complement. Each part of a condition is translated to cover either the items
// on which it is true or those on which it is false. Covering everything is always right.

#include "executor/pushed_filter.h"

#include <algorithm>
#include <cmath>

#include "planner/rewrite/simplify.h"
#include "store/format/key_layout.h"
#include "store/format/system_properties.h"

namespace orrery::executor {
namespace {

using functions::Comparison;
using json::Tag;
using json::Value;
using planner::Term;
using planner::TermKind;
using store::KeyRange;
using Kind = ItemFilter::Kind;

/// Indexed by Comparison. Where two values have an order, `a < b` is false exactly if `a >= b` is true.
constexpr Comparison opposites[] = {Comparison::GreaterOrEqual, Comparison::Greater,  Comparison::LessOrEqual,
                                    Comparison::Less,           Comparison::NotEqual, Comparison::Equal};
/// Indexed by Comparison: the same with its operands exchanged.
constexpr Comparison mirrors[] = {Comparison::Greater,     Comparison::GreaterOrEqual, Comparison::Less,
                                  Comparison::LessOrEqual, Comparison::Equal,          Comparison::NotEqual};

/// The values that a function is true for. A sort key begins with the tag of its value.
struct TypeTest {
    std::string_view function;
    Tag first;
    Tag last;

    KeyRange keys() const { return {{static_cast<char>(first)}, {static_cast<char>(static_cast<int>(last) + 1)}}; }
};
constexpr TypeTest is_defined{"IS_DEFINED", Tag::Null, Tag::Object};
constexpr TypeTest type_tests[] = {
    {"IS_NULL", Tag::Null, Tag::Null},
    {"IS_BOOL", Tag::False, Tag::True},
    {"IS_NUMBER", Tag::Integer, Tag::Double},
    {"IS_STRING", Tag::String, Tag::String},
    {"IS_ARRAY", Tag::Array, Tag::Array},
    {"IS_OBJECT", Tag::Object, Tag::Object},
    is_defined,
};

KeyRange keys_of_its_type(Value value) {
    return std::ranges::find_if(type_tests, [&](const TypeTest& test) { return value.tag() <= test.last; })->keys();
}

std::string sort_key(Value value) {
    std::string key;
    json::append_sort_key(value, key);
    return key;
}

/// Of the system properties, a store knows only the timestamp.
bool is_stored_path(const Term& term) {
    if (term.kind != TermKind::Path) return false;
    const std::string& name = term.names.front().text;
    return name == "_ts" || !find_system_property(name);
}

ItemFilter test_of(const Term& path, Kind kind, std::vector<std::string> keys) {
    ItemFilter test{.kind = kind, .keys = std::move(keys)};
    for (const json::PropertyName& name : path.names) test.path.push_back(name.text);
    return test;
}

ItemFilter between(const Term& path, KeyRange keys) {
    return test_of(path, Kind::Between, {std::move(keys.begin), std::move(keys.end)});
}

/// All or Any. Of no operands, the one accepts everything and the other nothing.
ItemFilter join(Kind kind, std::vector<ItemFilter> operands) {
    ItemFilter joined{.kind = kind};
    for (ItemFilter& operand : operands) {
        const bool is_constant = operand.path.empty() && operand.operands.empty();
        if (is_constant && operand.kind != kind) return std::move(operand);
        if (!is_constant) joined.operands.push_back(std::move(operand));
    }
    return joined.operands.size() == 1 ? std::move(joined.operands.front()) : std::move(joined);
}

ItemFilter comparison_with(const Term& path, Comparison comparison, Value value) {
    // Nothing is in order with NaN, so it has no opposites.
    if (!value.is_defined() || (value.is_number() && std::isnan(value.as_number()))) return {};
    const std::string key = sort_key(value);
    const std::string after = key + '\0';
    const KeyRange type = keys_of_its_type(value);
    switch (comparison) {
        case Comparison::Less: return between(path, {type.begin, key});
        case Comparison::LessOrEqual: return between(path, {type.begin, after});
        case Comparison::Greater: return between(path, {after, type.end});
        case Comparison::GreaterOrEqual: return between(path, {key, type.end});
        case Comparison::Equal: return test_of(path, Kind::OneOf, {key});
        case Comparison::NotEqual:
            return join(Kind::Any,
                        {between(path, {is_defined.keys().begin, key}), between(path, {after, is_defined.keys().end})});
    }
    return {};
}

class Translator {
public:
    explicit Translator(const planner::Bindings& bindings) : bindings_(bindings) {}

    /// Covers the items on which `term` has the value `wanted`.
    ItemFilter cover(const Term& term, bool wanted) const {
        if (const planner::Knowledge known = bindings_.value_of(term)) {
            return {.kind = (wanted ? known->is_true() : known->is_false()) ? Kind::All : Kind::Any};
        }
        if (is_stored_path(term)) return comparison_with(term, Comparison::Equal, Value::boolean(wanted));
        switch (term.kind) {
            case TermKind::Not: return cover(term.operand(0), !wanted);
            case TermKind::And:
            case TermKind::Or: return cover_connective(term, wanted);
            case TermKind::Compare: return cover_comparison(term, wanted);
            default: break;
        }
        const bool tests_a_path = !term.operands.empty() && is_stored_path(term.operand(0));
        return wanted && tests_a_path ? cover_test(term, term.operand(0)) : ItemFilter{};
    }

private:
    /// Undefined if it is not known.
    Value value_of(const Term& term) const { return bindings_.value_of(term).value_or(Value()); }

    ItemFilter cover_connective(const Term& term, bool wanted) const {
        std::vector<ItemFilter> operands;
        for (const planner::TermPtr& operand : term.operands) operands.push_back(cover(*operand, wanted));
        return join((term.kind == TermKind::And) == wanted ? Kind::All : Kind::Any, std::move(operands));
    }

    ItemFilter cover_comparison(const Term& term, bool wanted) const {
        const Comparison comparison = wanted ? term.comparison : opposites[static_cast<std::size_t>(term.comparison)];
        const Term& left = term.operand(0);
        const Term& right = term.operand(1);
        if (is_stored_path(left)) return comparison_with(left, comparison, value_of(right));
        if (!is_stored_path(right)) return {};
        return comparison_with(right, mirrors[static_cast<std::size_t>(comparison)], value_of(left));
    }

    ItemFilter cover_test(const Term& term, const Term& path) const {
        for (const TypeTest& test : type_tests) {
            if (planner::calls(term, test.function)) return between(path, test.keys());
        }
        const Value other = term.operands.size() == 2 ? value_of(term.operand(1)) : Value();
        if (term.kind == TermKind::In && other.is_array()) {
            std::vector<std::string> keys;
            for (const Value element : other.elements()) keys.push_back(sort_key(element));
            return test_of(path, Kind::OneOf, std::move(keys));
        }
        if (planner::calls(term, "STARTSWITH") && other.is_string()) {
            std::string start = sort_key(other);
            start.pop_back();  // The mark of its end.
            return between(path, KeyRange::under(start));
        }
        return {};
    }

    const planner::Bindings& bindings_;
};

}  // namespace

ItemFilter pushed_filter(const planner::Block& block, const planner::Bindings& bindings) {
    std::vector<ItemFilter> conditions;
    for (const planner::Step& step : block.steps) {
        if (step.kind == planner::Step::Kind::Filter)
            conditions.push_back(Translator(bindings).cover(*step.term, true));
    }
    return join(Kind::All, std::move(conditions));
}

}  // namespace orrery::executor
