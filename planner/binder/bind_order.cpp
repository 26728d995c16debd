// ORDER BY, ORDER BY RANK, TOP and OFFSET LIMIT.

#include <fmt/core.h>

#include "core/functions/search/vector.h"
#include "parser/printer.h"
#include "planner/binder/binder.h"
#include "planner/rewrite/simplify.h"

namespace orrery::planner {
namespace {

using functions::Meaning;

TermPtr as_nearness(const TermPtr& distance) {
    if (distance->kind == TermKind::Constant) return distance;
    return make_term({.kind = TermKind::Apply,
                      .operands = distance->operands,
                      .function = &functions::nearness,
                      .source = distance->source});
}

/// The meaning of the built-in function that `expression` calls, if it calls one.
Meaning meaning_of_call(const syntax::Expression& expression) {
    const auto* call = expression.as<syntax::Call>();
    const functions::Function* function =
        call != nullptr && !call->user_defined ? functions::find_function(call->function.text) : nullptr;
    return function != nullptr ? function->meaning : Meaning::Unknown;
}

bool is_written_as_path(const syntax::Expression& expression) {
    if (const auto* property = expression.as<syntax::Property>()) return is_written_as_path(*property->object);
    if (const auto* subscript = expression.as<syntax::Subscript>()) return is_written_as_path(*subscript->container);
    return expression.as<syntax::Name>() != nullptr;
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
    plan_.offset = bind_count(Requirement::Kind::Offset, *query.offset_limit->offset);
    plan_.limit = bind_count(Requirement::Kind::Limit, *query.offset_limit->limit);
}

void Binder::bind_order(const syntax::Query& query, Scope& scope) {
    if (!query.order_by) return;
    if (!query.group_by.empty()) {
        refuse(query.order_by->span, "", "'ORDER BY' cannot be used together with GROUP BY",
               "sort the groups in the program that reads them");
    }
    if (query.order_by->rank) bind_ranking(query, scope);
    for (std::size_t i = 0; !query.order_by->rank && i < query.order_by->keys.size(); ++i) {
        const auto& [expression, descending] = query.order_by->keys[i];
        const TermPtr key = bind(*expression, scope);
        if (meaning_of_call(*expression) == Meaning::Distance) {
            if (descending)
                refuse(expression->span, "", "'VectorDistance' takes no direction: the nearest rows come first");
            plan_.order.push_back({as_nearness(key), true});
            continue;
        }
        if (!is_written_as_path(*expression) || !is_property_path(*key)) {
            refuse(expression->span, "2206",
                   fmt::format("ORDER BY takes a property path, which '{}' is not", parser::print(*expression)),
                   "store the value in the item, and sort by that property");
        }
        if (!key->variables.empty()) {
            caution("order-by-join", expression->span,
                    "the service may refuse to sort by a value that comes from a JOIN or a subquery");
        }
        plan_.order.push_back({key, descending});
    }
    // An aggregate over everything gives one row.
    if (plan_.root.grouping) {
        plan_.order.clear();
        plan_.ranking.reset();
    }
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
    resolve(call, expression.span);
    TermPtr text = bind(*call.arguments.front(), scope);
    TermPtr terms = simplify({.kind = TermKind::Array,
                              .operands = bind_all(std::span(call.arguments).subspan(1), scope),
                              .source = &expression});
    if (!terms->is_invariant())
        refuse(expression.span, "", "the terms of 'FullTextScore' must be literals or parameters");
    return {std::move(text), std::move(terms)};
}

}  // namespace orrery::planner
