// ORDER BY, ORDER BY RANK, TOP and OFFSET LIMIT.

#include <fmt/core.h>

#include "core/functions/search/plan_functions.h"
#include "core/functions/search/vector.h"
#include "orrery/syntax.h"
#include "planner/binder/binder.h"
#include "planner/binder/grouped.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

using functions::Meaning;

TermPtr as_nearness(const TermPtr& distance, const functions::Function& measure = functions::nearness) {
    if (distance->kind == TermKind::Constant) return distance;
    Term nearness = *distance;
    nearness.function = &measure;
    return make_term(std::move(nearness));
}

/// The built-in function that `expression` calls, or null.
const functions::Function* function_called(const syntax::Expression& expression) {
    const auto* call = expression.as<syntax::Call>();
    return call != nullptr && !call->user_defined ? functions::find_function(call->function.text) : nullptr;
}

Meaning meaning_of_call(const syntax::Expression& expression) {
    const functions::Function* function = function_called(expression);
    return function != nullptr ? function->meaning : Meaning::Unknown;
}

bool is_written_as_path(const syntax::Expression& expression) {
    if (const auto* property = expression.as<syntax::Property>()) return is_written_as_path(*property->object);
    if (const auto* subscript = expression.as<syntax::Subscript>()) return is_written_as_path(*subscript->container);
    return expression.as<syntax::Name>() != nullptr;
}

/// Whether `expression` names an alias other than `alias`.
bool names_another(const syntax::Expression& expression, std::string_view alias) {
    const auto* name = expression.as<syntax::Name>();
    bool does = name != nullptr && name->text != alias;
    for_each_child(expression, [&](const syntax::Expression& child) { does = does || names_another(child, alias); });
    return does;
}

/// An alias can stand for a computed value.
bool is_property_path(const Term& term) {
    if (term.kind == TermKind::Path || term.kind == TermKind::Variable) return true;
    const bool is_step =
        term.kind == TermKind::Member || (means(term, Meaning::Subscript) && term.operand(1).is_invariant());
    return is_step && (term.operand(0).kind == TermKind::Item || is_property_path(term.operand(0)));
}

}  // namespace

void Binder::bind_limits(const syntax::Query& query, Scope& scope) {
    const auto bind_count = [&](Requirement::Kind kind, const syntax::Expression& count) {
        return plan_.requirements.emplace_back(Requirement{kind, bind(count, scope), count.span}).term;
    };
    if (query.select.top) plan_.top = bind_count(Requirement::Kind::Top, *query.select.top);
    if (!query.offset_limit) return;
    if (query.select.top) {
        refuse(query.offset_limit->span, "SC2205", "'TOP' cannot be used together with OFFSET LIMIT",
               "leave TOP out, and give LIMIT the smaller of the two counts");
    }
    plan_.offset = bind_count(Requirement::Kind::Offset, *query.offset_limit->offset);
    plan_.limit = bind_count(Requirement::Kind::Limit, *query.offset_limit->limit);
}

void Binder::bind_order(const syntax::Query& query, Scope& scope) {
    if (!query.order_by) return;
    if (!query.group_by.empty()) {
        if (query.order_by->rank) refuse(query.order_by->span, "", "'ORDER BY RANK' cannot be used with GROUP BY");
        caution(rules::sorted_groups, query.order_by->span,
                "across partitions, the service may refuse ORDER BY together with GROUP BY: fix the partition key, or "
                "sort the groups in the program that reads them");
    }
    if (query.order_by->rank) {
        bind_ranking(query, scope);
    } else {
        for (const syntax::SortKey& key : query.order_by->keys) plan_.order.push_back(bind_sort_key(key, scope));
    }
    // An aggregate over everything gives one row.
    if (plan_.root.grouping && query.group_by.empty()) {
        plan_.order.clear();
        plan_.ranking.reset();
    }
}

SortKey Binder::bind_sort_key(const syntax::SortKey& key, Scope& scope) {
    const syntax::Expression& expression = *key.expression;
    const std::optional<Grouping>& grouping = plan_.root.grouping;
    const bool sorts_groups = grouping && !grouping->keys.empty();
    const auto refuse_expression = [&] {
        refuse(expression.span, "2206",
               fmt::format("ORDER BY takes a property path, which '{}' is not", syntax::print(expression)),
               sorts_groups ? "sort by a key of the GROUP BY, or sort the groups in the program that reads them"
                            : "store the value in the item, and sort by that property");
    };
    if (sorts_groups && !is_written_as_path(expression)) refuse_expression();
    const TermPtr term = bind(expression, scope);
    if (function_called(expression) == &functions::text_score) return {term, key.descending};
    if (function_called(expression) == &functions::vector_score) {
        // The nearest come first unless ASC is written, which only the end of the clause shows.
        const bool says_ascending = !key.descending && plan_.syntax->order_by->span.end > expression.span.end;
        return {says_ascending ? as_nearness(term, functions::farness) : term, true};
    }
    if (meaning_of_call(expression) == Meaning::Distance) {
        if (key.descending)
            refuse(expression.span, "", "'VectorDistance' takes no direction: the nearest rows come first");
        return {as_nearness(term), true};
    }
    if (!is_written_as_path(expression) || !is_property_path(*term)) refuse_expression();
    if (grouping && !sorts_groups) return {term};

    if (term->kind == TermKind::Path && term->names.size() == 1 && term->names.front().text == "_rid")
        refuse(expression.span, "", "ORDER BY cannot sort by '_rid'", "sort by id or by _ts");
    if (!term->variables.empty() && term->variables.back() >= scope.first_join_slot) {
        refuse(expression.span, "",
               fmt::format("ORDER BY cannot sort by '{}', which comes from a JOIN", syntax::print(expression)),
               "sort by a property of the item, or sort the rows in the program that reads them");
    }
    // The alias of a JOIN that does not loop has been written out, so only the text shows it.
    if (!term->variables.empty() || names_another(expression, scope.aliases.front().name)) {
        caution({"order-by-join"}, expression.span,
                "the service may refuse to sort by a value that comes from a JOIN, an array or a subquery: sort by a "
                "path from the item, or in the program that reads the rows");
    }
    const auto refuse_ungrouped = [&](const Term& /*part*/) {
        refuse(expression.span, "SC2103",
               fmt::format("'{}' is in ORDER BY, but is not in GROUP BY", syntax::print(expression)),
               "sort by a key of the GROUP BY");
    };
    return {sorts_groups ? in_terms_of_groups(term, plan_.root, plan_.slot_count, refuse_ungrouped) : term,
            key.descending, term->variables.empty() ? path_of(*term) : std::nullopt};
}

void Binder::bind_ranking(const syntax::Query& query, Scope& scope) {
    const syntax::OrderBy& order_by = *query.order_by;
    if (query.sources.size() > 1) refuse(order_by.span, "SC2224", "'ORDER BY RANK' cannot be used with JOIN");
    if (!query.sources.empty() && query.sources.front().iterates)
        refuse(order_by.span, "SC2223", "'ORDER BY RANK' cannot be used with 'FROM ... IN'");
    if (plan_.root.input != Block::Input::Items ||
        query.sources.front().collection->as<syntax::Subquery>() != nullptr || !plan_.root.gives_at_most_one_row()) {
        refuse(order_by.span, "SC2225", "'ORDER BY RANK' needs the container itself in FROM, not a subquery");
    }
    if (order_by.keys.size() > 1)
        refuse(order_by.span, "SC2221", "'ORDER BY RANK' takes one scoring function", "combine several with RRF(...)");

    const auto& [expression, descending] = order_by.keys.front();
    if (descending) refuse(order_by.span, "", "'ORDER BY RANK' takes no direction: the best rows come first");
    if (meaning_of_call(*expression) != Meaning::RankFusion) {
        Ranking::Scorer scorer = bind_scorer(*expression, scope);
        if (scorer.search_terms) {
            plan_.ranking = Ranking{.scorers = {std::move(scorer)}};
        } else {
            plan_.order.push_back({scorer.subject, true});
        }
        return;
    }

    const auto& call = *expression->as<syntax::Call>();
    resolve(call, expression->span);
    Ranking ranking;
    std::span<const syntax::ExpressionPtr> scores = call.arguments;
    if (const syntax::Expression& last = *scores.back(); last.as<syntax::Call>() == nullptr) {
        ranking.weights = bind(last, scope);
        if (!ranking.weights->is_invariant())
            refuse(last.span, "SC2229", "the weights of 'RRF' must be an array of numbers");
        plan_.requirements.push_back({Requirement::Kind::RankWeights, ranking.weights, last.span});
        scores = scores.first(scores.size() - 1);
    }
    for (const syntax::ExpressionPtr& score : scores) ranking.scorers.push_back(bind_scorer(*score, scope));
    if (scores.size() < 2) refuse(expression->span, "SC2050", "'RRF' takes 2 or more scoring functions");
    plan_.ranking = std::move(ranking);
}

Ranking::Scorer Binder::bind_scorer(const syntax::Expression& expression, Scope& scope) {
    const Meaning meaning = meaning_of_call(expression);
    if (meaning == Meaning::Distance) return {.subject = as_nearness(bind(expression, scope))};
    if (meaning != Meaning::TextScore) {
        refuse(expression.span, "SC2221", "'ORDER BY RANK' takes FullTextScore, VectorDistance, or RRF of those");
    }
    const auto& call = *expression.as<syntax::Call>();
    const functions::Function& function = resolve(call, expression.span);
    TermPtr text = bind(*call.arguments.front(), scope);
    TermPtr terms = simplify({.kind = TermKind::Array,
                              .operands = bind_all(std::span(call.arguments).subspan(1), scope),
                              .source = &expression});
    if (!terms->is_invariant())
        refuse(expression.span, "", "the terms of 'FullTextScore' must be literals or parameters");
    plan_.requirements.push_back({Requirement::Kind::SearchTerms, terms, expression.span});
    const functions::Language language = language_of(*text, expression.span);
    const bool is_indexed = has_index(function, std::array{text, terms});
    return {std::move(text), std::move(terms), language, is_indexed};
}

}  // namespace orrery::planner
