#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include "core/functions/quotas.h"
#include "core/functions/unicode.h"
#include "core/json/checks.h"
#include "parser/literals.h"
#include "parser/words.h"
#include "planner/binder/binder.h"
#include "planner/binder/definition.h"
#include "planner/rewrite/logic.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

namespace operators = functions::operators;
using functions::Comparison;
using functions::Function;

/// The service's default quota, which can be raised.

/// Each use of an alias repeats what it stands for. A part is a term, a property name, or this much more of a name.
constexpr std::size_t max_repeated_parts = 1'000'000;
constexpr std::size_t bytes_per_part = 64;

json::Value is_between(functions::Arguments arguments, functions::CallContext& /*context*/) {
    Connective both(false);
    if (!both.add(functions::apply(Comparison::GreaterOrEqual, arguments[0], arguments[1]))) {
        both.add(functions::apply(Comparison::LessOrEqual, arguments[0], arguments[2]));
    }
    return both.result();
}

/// For a value that is too costly to repeat in two comparisons.
const Function between{"BETWEEN", 3, 3, is_between};

Term shape_of(syntax::BinaryOperator op) {
    const auto apply = [](const Function& function) { return Term{.kind = TermKind::Apply, .function = &function}; };
    const auto compare = [](Comparison comparison) {
        return Term{.kind = TermKind::Compare, .comparison = comparison};
    };
    using enum syntax::BinaryOperator;
    switch (op) {
        case Multiply: return apply(operators::multiply);
        case Divide: return apply(operators::divide);
        case Modulo: return apply(operators::modulo);
        case Add: return apply(operators::add);
        case Subtract: return apply(operators::subtract);
        case ShiftLeft: return apply(operators::shift_left);
        case ShiftRight: return apply(operators::shift_right);
        case UnsignedShiftRight: return apply(operators::unsigned_shift_right);
        case BitwiseAnd: return apply(operators::bitwise_and);
        case BitwiseXor: return apply(operators::bitwise_xor);
        case BitwiseOr: return apply(operators::bitwise_or);
        case Concatenate: return apply(operators::concatenate);
        case Less: return compare(Comparison::Less);
        case LessOrEqual: return compare(Comparison::LessOrEqual);
        case Greater: return compare(Comparison::Greater);
        case GreaterOrEqual: return compare(Comparison::GreaterOrEqual);
        case Equal: return compare(Comparison::Equal);
        case NotEqual: return compare(Comparison::NotEqual);
        case Coalesce: break;
    }
    return {.kind = TermKind::Coalesce};
}

TermPtr negate_if(bool negated, TermPtr term, const syntax::Expression& source) {
    return negated ? simplify({.kind = TermKind::Not, .operands = {std::move(term)}, .source = &source}) : term;
}

std::size_t number_of(const Mention& mention, std::vector<Mention>& mentions,
                      std::unordered_map<std::string, std::size_t>& numbers) {
    const auto [entry, is_new] = numbers.try_emplace(mention.name, mentions.size());
    if (is_new) mentions.push_back(mention);
    return entry->second;
}

std::string describe_arity(const Function& function) {
    const auto [fewest, most] = std::pair(function.min_arguments, function.max_arguments);
    if (most == functions::any_number) return fmt::format("{} or more arguments", fewest);
    if (fewest != most)
        return fmt::format("{} {} {} arguments", fewest, function.takes_all_or_none ? "or" : "to", most);
    return fmt::format("{} argument{}", most, most == 1 ? "" : "s");
}

}  // namespace

TermPtr Binder::bind(const syntax::Expression& expression, Scope& scope) {
    return std::visit([&](const auto& node) { return bind_node(node, expression, scope); }, expression.node);
}

std::vector<TermPtr> Binder::bind_all(std::span<const syntax::ExpressionPtr> expressions, Scope& scope) {
    std::vector<TermPtr> terms;
    for (const syntax::ExpressionPtr& expression : expressions) {
        if (expression) terms.push_back(bind(*expression, scope));
    }
    return terms;
}

TermPtr Binder::bind_node(const syntax::Literal& node, const syntax::Expression& source, Scope& /*scope*/) {
    if (node.value.type() == Json::Type::String) caution_if_misescaped(source.span);
    return make_constant(node.value, &source);
}

void Binder::caution_if_misescaped(SourceSpan token) {
    const std::string_view escape =
        parser::first_unknown_escape(std::string_view(plan_.sql).substr(token.start, token.end - token.start));
    if (escape.empty()) return;
    caution({"unknown-escape"}, token,
            fmt::format("in a string, {0} is just {1}: write \\{0} to keep the backslash", escape, escape.substr(1)));
}

TermPtr Binder::bind_node(const syntax::Parameter& node, const syntax::Expression& source, Scope& /*scope*/) {
    if (node.name.find('-') != std::string::npos) {
        caution({"hyphenated-parameter"}, source.span,
                fmt::format("the SDKs' query grammar does not allow a hyphen in '{}'", node.name));
    }
    const std::size_t number = number_of({node.name, source.span}, plan_.parameters, plan_.parameter_numbers);
    if (const auto fixed = std::ranges::find(names_, node.name, &Parameter::name); fixed != names_.end())
        return make_constant(fixed->value, &source);
    return make_term({.kind = TermKind::Parameter, .index = number, .source = &source});
}

void Binder::count_repetition(const Term& term, SourceSpan span) {
    visit(term, [&](const Term& part) {
        ++repeated_parts_;
        for (const json::PropertyName& name : part.names) repeated_parts_ += 1 + name.text.size() / bytes_per_part;
    });
    if (repeated_parts_ <= max_repeated_parts) return;
    refuse(span, "", fmt::format("with its aliases written out, the query has more than {} parts", max_repeated_parts));
}

TermPtr Binder::bind_node(const syntax::Name& node, const syntax::Expression& source, Scope& scope) {
    std::string suggestion;
    for (const Scope* visible = &scope; visible != nullptr; visible = visible->outer) {
        for (const Alias& alias : visible->aliases) {
            if (alias.name == node.text) {
                count_repetition(*alias.value, source.span);
                Term value = *alias.value;
                value.source = &source;
                return make_term(std::move(value));
            }
            if (parser::same_word(alias.name, node.text)) suggestion = alias.name;
            if (suggestion.empty() && !alias.name.empty()) suggestion = alias.name + "." + node.text;
        }
    }
    for (const std::string_view word : {"true", "false", "null", "undefined"}) {
        if (parser::same_word(word, node.text)) suggestion = word;
    }
    refuse(source.span, "SC2001", fmt::format("the name '{}' is not an alias from FROM or JOIN", node.text),
           suggestion.empty() ? "" : fmt::format("did you mean {}?", suggestion));
}

TermPtr Binder::bind_node(const syntax::Property& node, const syntax::Expression& source, Scope& scope) {
    return simplify({.kind = TermKind::Member,
                     .operands = {bind(*node.object, scope)},
                     .names = {json::PropertyName(node.name.text)},
                     .source = &source});
}

TermPtr Binder::bind_node(const syntax::Subscript& node, const syntax::Expression& source, Scope& scope) {
    std::vector<TermPtr> operands = bind_all(std::array{node.container, node.index}, scope);
    if (operands[1]->reads_item || !operands[1]->variables.empty()) {
        caution(rules::computed_index, node.index->span,
                "the service refuses an index that is computed from the item: use ARRAY_SLICE or CHOOSE for an array, "
                "or ObjectToArray for an object");
    }
    return bind_subscript(operands[0], operands[1], source);
}

TermPtr Binder::bind_subscript(const TermPtr& container, const TermPtr& index, const syntax::Expression& source) {
    if (index->is_invariant()) {
        visit(*index, [&](const Term& part) {
            if (part.kind == TermKind::Parameter) plan_.naming_parameters.insert(part.index);
        });
    }
    return simplify({.kind = TermKind::Apply,
                     .operands = {container, index},
                     .function = &operators::subscript,
                     .source = &source});
}

TermPtr Binder::bind_node(const syntax::Unary& node, const syntax::Expression& source, Scope& scope) {
    TermPtr operand = bind(*node.operand, scope);
    using enum syntax::UnaryOperator;
    if (node.op == Not) return negate_if(true, std::move(operand), source);
    const Function& function = node.op == Plus    ? operators::plus
                               : node.op == Minus ? operators::negate
                                                  : operators::bitwise_not;
    return simplify(
        {.kind = TermKind::Apply, .operands = {std::move(operand)}, .function = &function, .source = &source});
}

TermPtr Binder::bind_node(const syntax::Binary& node, const syntax::Expression& source, Scope& scope) {
    Term term = shape_of(node.op);
    term.operands = bind_all(std::array{node.left, node.right}, scope);
    term.source = &source;
    if (term.kind == TermKind::Compare) caution_if_negated(*node.left, source);
    return simplify(std::move(term));
}

/// `NOT a = b` is `(NOT a) = b`. Where that is meant, people write the parentheses, and the two then start apart.
void Binder::caution_if_negated(const syntax::Expression& subject, const syntax::Expression& test) {
    const auto* unary = subject.as<syntax::Unary>();
    if (unary == nullptr || unary->op != syntax::UnaryOperator::Not || subject.span.start != test.span.start) return;
    caution({"not-precedence"}, test.span, "NOT applies to the first operand alone, not to the test: write NOT (...)");
}

TermPtr Binder::bind_node(const syntax::Logical& node, const syntax::Expression& source, Scope& scope) {
    return simplify({.kind = node.op == syntax::LogicalOperator::And ? TermKind::And : TermKind::Or,
                     .operands = bind_all(node.operands, scope),
                     .source = &source});
}

TermPtr Binder::bind_node(const syntax::In& node, const syntax::Expression& source, Scope& scope) {
    caution_if_negated(*node.needle, source);
    TermPtr needle = bind(*node.needle, scope);
    TermPtr list = simplify({.kind = TermKind::Array, .operands = bind_all(node.candidates, scope), .source = &source});
    return negate_if(
        node.negated,
        simplify({.kind = TermKind::In, .operands = {std::move(needle), std::move(list)}, .source = &source}), source);
}

TermPtr Binder::bind_node(const syntax::Like& node, const syntax::Expression& source, Scope& scope) {
    caution_if_negated(*node.text, source);
    if (node.escape && functions::count_characters(node.escape->as<syntax::Literal>()->value.as_string()) != 1)
        refuse(node.escape->span, "SC2207", "ESCAPE takes a string of one character",
               "write ESCAPE \"!\", or leave it out");
    TermPtr match = simplify({.kind = TermKind::Apply,
                              .operands = bind_all(std::array{node.text, node.pattern, node.escape}, scope),
                              .function = &operators::like,
                              .source = &source});
    return negate_if(node.negated, std::move(match), source);
}

TermPtr Binder::bind_node(const syntax::Between& node, const syntax::Expression& source, Scope& scope) {
    caution_if_negated(*node.value, source);
    if (node.lacks_parentheses) {
        caution({"bare-between"}, source.span,
                "the service may refuse a BETWEEN that follows AND or OR: put it in parentheses");
    }
    const std::vector<TermPtr> operands = bind_all(std::array{node.value, node.low, node.high}, scope);
    const auto bound = [&](Comparison comparison, const TermPtr& limit) {
        return simplify(
            {.kind = TermKind::Compare, .operands = {operands[0], limit}, .comparison = comparison, .source = &source});
    };
    Term range = is_cheap_to_repeat(*operands[0])
                     ? Term{.kind = TermKind::And,
                            .operands = {bound(Comparison::GreaterOrEqual, operands[1]),
                                         bound(Comparison::LessOrEqual, operands[2])}}
                     : Term{.kind = TermKind::Apply, .operands = operands, .function = &between};
    range.source = &source;
    return negate_if(node.negated, simplify(std::move(range)), source);
}

TermPtr Binder::bind_node(const syntax::Conditional& node, const syntax::Expression& source, Scope& scope) {
    return simplify({.kind = TermKind::Conditional,
                     .operands = bind_all(std::array{node.condition, node.consequent, node.alternative}, scope),
                     .source = &source});
}

TermPtr Binder::bind_node(const syntax::Call& node, const syntax::Expression& source, Scope& scope) {
    if (node.user_defined) {
        const std::size_t number =
            number_of({node.function.text, node.function.span}, plan_.user_functions, user_function_numbers_);
        if (number == functions::max_user_functions) {
            caution({"function-quota"}, source.span,
                    fmt::format("the service allows {} user-defined functions in a query unless its quota is raised",
                                number));
        }
        return make_term({.kind = TermKind::UserCall,
                          .operands = bind_all(node.arguments, scope),
                          .index = number,
                          .source = &source});
    }
    const Function& function = resolve(node, source.span);
    if (function.role == functions::Role::Aggregate) return bind_aggregate(function, source, scope);
    if (function.role == functions::Role::Scoring) {
        refuse(source.span, "SC2240", fmt::format("'{}' is allowed only in ORDER BY RANK", function.name));
    }
    std::vector<TermPtr> arguments = bind_all(node.arguments, scope);
    if (function.role == functions::Role::Identity) {
        if (arguments[0]->kind != TermKind::Item) return make_constant({}, &source);
        return make_term({.kind = TermKind::ItemNumber, .source = &source});
    }
    if (function.meaning == functions::Meaning::Distance && arguments.size() == 4 && arguments[3]->is_invariant()) {
        plan_.requirements.push_back({Requirement::Kind::VectorOptions, arguments[3], node.arguments[3]->span});
    }
    if (const functions::Trap* trap = function.trap; trap != nullptr && arguments[trap->argument]->is_invariant())
        plan_.hazards.push_back({trap, arguments[trap->argument], node.arguments[trap->argument]->span});
    const Function& variant = for_container(function, arguments, source.span);
    const bool is_indexed = has_index(function, arguments);
    return simplify({.kind = TermKind::Apply,
                     .operands = std::move(arguments),
                     .function = &variant,
                     .has_index = is_indexed,
                     .source = &source});
}

const Function& Binder::resolve(const syntax::Call& call, SourceSpan span) const {
    const Function* function = functions::find_function(call.function.text);
    if (function == nullptr) {
        const Function* nearest = functions::nearest_function(call.function.text);
        refuse(call.function.span, "SC2005", fmt::format("'{}' is not a built-in function", call.function.text),
               nearest != nullptr
                   ? fmt::format("did you mean {}?", nearest->name)
                   : fmt::format("a user-defined function is called as udf.{}(...)", call.function.text));
    }
    if (!function->accepts(call.arguments.size())) {
        refuse(span, "SC2050",
               fmt::format("'{}' takes {}, not {}", function->name, describe_arity(*function), call.arguments.size()),
               fmt::format("write {}({})", function->name, function->parameters));
    }
    return *function;
}

TermPtr Binder::bind_aggregate(const Function& function, const syntax::Expression& source, Scope& scope) {
    if (scope.in_aggregate)
        refuse(source.span, "SC2101", fmt::format("'{}' cannot be used inside another aggregate", function.name));
    if (scope.grouping == nullptr) {
        refuse(source.span, scope.in_group_key ? "SC2111" : "SC2104",
               fmt::format("the aggregate '{}' is allowed only in a select list", function.name),
               "to filter on an aggregate, compute it in a subquery in FROM");
    }
    scope.in_aggregate = true;
    TermPtr argument = bind(*source.as<syntax::Call>()->arguments.front(), scope);
    scope.in_aggregate = false;

    const functions::AggregateKind kind = functions::aggregate_kind(function);
    if (kind == functions::AggregateKind::Count && is_always_defined(*argument)) argument = make_constant(1);
    scope.grouping->aggregates.push_back({kind, std::move(argument), plan_.slot_count++, &source});
    return make_variable(scope.grouping->aggregates.back().slot, &source);
}

TermPtr Binder::bind_node(const syntax::ArrayLiteral& node, const syntax::Expression& source, Scope& scope) {
    return simplify({.kind = TermKind::Array, .operands = bind_all(node.elements, scope), .source = &source});
}

TermPtr Binder::bind_node(const syntax::ObjectLiteral& node, const syntax::Expression& source, Scope& scope) {
    for (const syntax::ObjectLiteral::Member& member : node.members) caution_if_misescaped(member.name.span);
    return bind_object(node.members, &source, scope);
}

TermPtr Binder::bind_object(std::span<const syntax::ObjectLiteral::Member> members, const syntax::Expression* source,
                            Scope& scope) {
    Term object{.kind = TermKind::Object, .source = source};
    std::unordered_set<std::string_view> names;
    for (const auto& [name, value] : members) {
        if (!names.insert(name.text).second) {
            refuse(name.span, "SC2022", fmt::format("the property name '{}' is given more than once", name.text),
                   source == nullptr ? "rename one with AS" : "");
        }
        object.names.emplace_back(name.text);
        object.operands.push_back(bind(*value, scope));
    }
    return simplify(std::move(object));
}

TermPtr Binder::bind_node(const syntax::Subquery& node, const syntax::Expression& source, Scope& scope) {
    if (scope.in_aggregate && scope.outer == nullptr)
        refuse(source.span, "SC2101", "in the outermost query, a subquery cannot be used inside an aggregate",
               "compute it in a JOIN, and aggregate its alias");
    if (scope.in_group_key)
        refuse(source.span, "", "a subquery cannot be used in GROUP BY",
               "compute it in a JOIN, and group by its alias");

    // ALL(q) holds when no row fails the WHERE of q.
    const bool is_all = node.kind == syntax::SubqueryKind::All;
    Block block = bind_subquery(*node.query, scope, false, is_all);
    if (is_all) {
        block.grouping.reset();
        block.projection = make_constant(true);
    }
    if (node.kind == syntax::SubqueryKind::Scalar && !block.gives_at_most_one_row()) {
        refuse(source.span, "SC2201", "a subquery that is used as a value must not be able to give several rows",
               "write ARRAY(...), FIRST(...) or EXISTS(...), or use an aggregate");
    }
    TermPtr term = simplify({.kind = TermKind::Subquery,
                             .block = std::make_shared<Block>(std::move(block)),
                             .subquery = is_all ? syntax::SubqueryKind::Exists : node.kind,
                             .source = &source});
    return negate_if(is_all, std::move(term), source);
}

}  // namespace orrery::planner
