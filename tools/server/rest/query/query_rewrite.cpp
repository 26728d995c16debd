// What each partition returns:
//
//   ORDER BY            {"_rid": ..., "orderByItems": [{"item": key}...], "payload": row}
//   GROUP BY            {"groupByItems": [{"item": key}...], "payload": row of partial aggregates}
//   aggregates alone    the partial aggregate in an array for VALUE, else {"payload": row of partial aggregates}
//   hybrid search       as ORDER BY, with the payload {"payload": row, "componentScores": [score...]}
//
// A partition's query gets a LIMIT only if the client uses every row, that is, without DISTINCT. This also keeps a
// continuation token valid after a split, because it then holds a position in an order and not a count of rows.

#include "tools/server/rest/query/query_rewrite.h"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "core/functions/aggregate/accumulators.h"
#include "core/functions/function.h"
#include "orrery/syntax.h"

namespace orrery::rest {
namespace {

using functions::AggregateKind;
using syntax::SelectKind;

/// A client replaces this placeholder by `true`, or by the condition on which it resumes.
constexpr std::string_view resume_placeholder = "{documentdb-formattableorderbyquery-filter}";
/// The alias for a source that `SELECT *` reads and that has no name.
constexpr const char* spare_alias = "_row";
constexpr std::int64_t max_count = 0xFFFFFFFF;
/// Each component of a hybrid search gives twice the rows that are wanted, and at least this many.
constexpr std::int64_t least_component_rows = 120;

std::string text_of(const syntax::Expression& expression) {
    return without_placeholders(syntax::print(expression));
}

/// The clauses that follow `SELECT *` in `query`, with a blank before them.
std::string clauses_of(const syntax::Query& query) {
    constexpr std::string_view select_all = "SELECT *";
    return without_placeholders(syntax::print(query).substr(select_all.size()));
}

std::string_view service_name(AggregateKind kind) {
    static constexpr std::string_view names[] = {"Count", "CountIf", "Sum",      "Average",
                                                 "Min",   "Max",     "MakeList", "MakeSet"};
    return names[static_cast<std::size_t>(kind)];
}

/// `[{"item": a}, {"item": b}]`
std::string item_list(const std::vector<Json>& expressions) {
    std::vector<std::string> items;
    for (const Json& expression : expressions)
        items.push_back(fmt::format(R"({{"item": {}}})", expression.as_string()));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string partial_aggregate(const syntax::Expression& call, AggregateKind kind) {
    const std::string argument = text_of(*call.as<syntax::Call>()->arguments.front());
    if (kind == AggregateKind::Avg)
        return fmt::format(R"({{"item": {{"sum": SUM({0}), "count": COUNT({0})}}}})", argument);
    if (kind != AggregateKind::Min && kind != AggregateKind::Max)
        return fmt::format(R"({{"item": {}}})", text_of(call));
    return fmt::format(R"({{"item": {0}, "item2": {{"{1}": {0}, "count": COUNT({2})}}}})", text_of(call),
                       kind == AggregateKind::Min ? "min" : "max", argument);
}

/// One scoring function of a hybrid search, as the partitions compute it. Larger is better.
struct Component {
    std::string score;
    std::string defined_score;  ///< With the last rank for a row that has no score.
    bool descending;
};

/// Writes the statistics that a full-text score needs into `statistics`, and placeholders for them into the score.
Component make_component(const syntax::Call& call, const engine::QueryTraits::Score& traits,
                         std::vector<std::string>& statistics) {
    const bool descending = traits.weight >= 0;
    std::vector<std::string> arguments;
    for (const syntax::ExpressionPtr& argument : call.arguments) arguments.push_back(text_of(*argument));
    if (!traits.is_full_text) {
        const std::string score = fmt::format("_VectorScore({})", fmt::join(arguments, ", "));
        return {score, fmt::format("({} ?? {}1.79769e+308)", score, descending ? "-" : ""), descending};
    }
    std::vector<std::string> terms;
    std::vector<std::string> hit_counts;
    for (const std::string& term : traits.terms) {
        terms.push_back(without_placeholders(Json(term).text()));
        hit_counts.push_back(fmt::format("COUNTIF(FullTextContains({}, {}))", arguments.front(), terms.back()));
    }
    const std::string score = fmt::format(
        "_FullTextScore({0}, [{1}], {{{2}-totaldocumentcount}}, {{{2}-totalwordcount-{3}}}, "
        "{{{2}-hitcountsarray-{3}}})",
        arguments.front(), fmt::join(terms, ", "), "documentdb-formattablehybridsearchquery", statistics.size());
    statistics.push_back(fmt::format(R"({{"totalWordCount": SUM(_FullTextWordCount({})), "hitCounts": [{}]}})",
                                     arguments.front(), fmt::join(hit_counts, ", ")));
    return {score, fmt::format("({} ?? -1)", score), descending};
}

class Rewriter {
public:
    Rewriter(const Query& query, const engine::QueryTraits& traits) : traits_(traits), query_(query.tree()) {}

    QueryInfo rewrite() && {
        info_.has_select_value = query_.select.kind == SelectKind::Value;
        if (query_.select.distinct) info_.distinct_type = "Unordered";
        std::tie(info_.top, info_.offset, info_.limit) = std::tie(traits_.top, traits_.offset, traits_.limit);
        if (is_aggregated()) {
            rewrite_groups();
        } else if (!traits_.descending.empty()) {
            rewrite_order();
        } else if (query_.offset_limit || (query_.select.top && query_.select.distinct)) {
            query_.select.top = nullptr;
            query_.offset_limit.reset();
            info_.rewritten_query = syntax::print(query_) + row_limit();
        }
        return std::move(info_);
    }

    HybridSearchInfo rewrite_ranking() && {
        const syntax::Call& ranking = *query_.order_by->keys.front().expression->as<syntax::Call>();
        HybridSearchInfo hybrid{.skip = traits_.offset, .take = traits_.top ? traits_.top : traits_.limit};
        std::vector<Component> components;
        std::vector<std::string> statistics;
        std::vector<std::string> scores;
        for (const engine::QueryTraits::Score& score : traits_.scores) {
            const bool is_fused = traits_.scores.size() > 1;
            const syntax::Call& call = is_fused ? *ranking.arguments[components.size()]->as<syntax::Call>() : ranking;
            components.push_back(make_component(call, score, statistics));
            scores.push_back(components.back().defined_score);
            if (traits_.weighs_scores) hybrid.weights.emplace_back(std::abs(score.weight));
        }
        hybrid.needs_statistics = !statistics.empty();
        hybrid.statistics_query = fmt::format("SELECT COUNT(1) AS documentCount, [{}] AS fullTextStatistics{}",
                                              fmt::join(statistics, ", "), sources());

        info_.has_select_value = query_.select.kind == SelectKind::Value;
        const auto [alias, payload, conditions] = sorted_row();
        const std::string filter =
            conditions.empty() ? "" : fmt::format(" WHERE ({})", fmt::join(conditions, ") AND ("));
        std::optional<std::int64_t> top;
        if (hybrid.take)
            top = std::clamp(2 * (hybrid.skip.value_or(0) + *hybrid.take), least_component_rows, max_count / 2);
        for (const auto& [score, defined_score, descending] : components) {
            hybrid.components.push_back(
                {.rewritten_query = fmt::format(
                     R"(SELECT {}{}._rid, [{{"item": {}}}] AS orderByItems, {{"payload": {}, "componentScores": [{}]}})"
                     " AS payload{}{} ORDER BY {} {}",
                     top ? fmt::format("TOP {} ", *top) : "", alias, defined_score, payload, fmt::join(scores, ", "),
                     sources(), filter, score, descending ? "DESC" : "ASC"),
                 .order_by = {Json(descending ? "Descending" : "Ascending")},
                 .order_by_expressions = {Json(score)},
                 .sorts_by_score = true,
                 .top = top});
        }
        return hybrid;
    }

private:
    bool is_aggregated() const {
        const auto is_aggregate = [](const syntax::SelectItem& item) {
            return aggregate_in(*item.expression).has_value();
        };
        return !query_.group_by.empty() || std::ranges::any_of(query_.select.items, is_aggregate);
    }

    /// The clause that stops a partition once it has given all the rows that the client can need.
    std::string row_limit() const {
        if (query_.select.distinct || (!info_.top && !info_.limit)) return "";
        return fmt::format(" OFFSET 0 LIMIT {}",
                           std::min(info_.top ? *info_.top : *info_.offset + *info_.limit, max_count));
    }

    /// FROM and JOIN, with a blank before them.
    std::string sources() const { return clauses_of({.sources = query_.sources}); }

    /// The row as an expression, where `text_of_item` gives the text of each item of the select list.
    std::string row(
        const std::function<std::string(const std::string&, const syntax::Expression&)>& text_of_item) const {
        if (info_.has_select_value) return text_of_item("", *query_.select.items.front().expression);
        std::vector<std::string> members;
        for (const auto& [name, value] : syntax::named_items(query_.select)) {
            members.push_back(without_placeholders(Json(name.text).text()) + ": " + text_of_item(name.text, *value));
        }
        return fmt::format("{{{}}}", fmt::join(members, ", "));
    }

    void rewrite_groups() {
        const std::string payload = row([&](const std::string& name, const syntax::Expression& item) {
            const std::optional<AggregateKind> kind = aggregate_in(item);
            if (!info_.has_select_value)
                info_.aggregates_by_alias.emplace_back(name, kind ? Json(service_name(*kind)) : nullptr);
            if (!kind) return text_of(item);
            if (!info_.has_select_value) return partial_aggregate(item, *kind);
            info_.aggregates.emplace_back(service_name(*kind));
            return '[' + partial_aggregate(item, *kind) + ']';
        });
        std::string rest = sources() + (query_.where ? " WHERE " + text_of(*query_.where) : "");
        for (const syntax::ExpressionPtr& key : query_.group_by) {
            rest += (info_.group_by_expressions.empty() ? " GROUP BY " : ", ") + text_of(*key);
            info_.group_by_expressions.emplace_back(text_of(*key));
        }
        if (!query_.group_by.empty()) {
            info_.rewritten_query = fmt::format("SELECT {} AS groupByItems, {} AS payload{}",
                                                item_list(info_.group_by_expressions), payload, rest);
        } else {
            info_.rewritten_query =
                info_.has_select_value ? "SELECT VALUE " + payload + rest : "SELECT " + payload + " AS payload" + rest;
        }
    }

    struct SortedRow {
        std::string alias;  ///< That of the first source.
        std::string payload;
        std::vector<std::string> conditions;
    };

    SortedRow sorted_row() {
        syntax::Source& first = query_.sources.front();
        const auto implied = first.alias ? first.alias : syntax::implied_name(*first.collection);
        if (!implied) first.alias = {spare_alias, {}};
        const std::string alias = implied ? implied->text : spare_alias;
        const std::string payload =
            query_.select.kind == SelectKind::Star
                ? alias
                : row([](const std::string&, const syntax::Expression& item) { return text_of(item); });

        std::vector<std::string> conditions;
        if (query_.where) conditions.push_back(text_of(*query_.where));
        if (info_.has_select_value) conditions.push_back("IS_DEFINED(" + payload + ')');
        return {alias, payload, conditions};
    }

    void rewrite_order() {
        auto [alias, payload, conditions] = sorted_row();
        conditions.emplace_back(resume_placeholder);
        info_.sorts_by_score = sorts_by_function(query_);
        read_sort_keys();
        const std::string order = clauses_of({.order_by = syntax::OrderBy{query_.order_by->keys}});
        if (query_.select.distinct && selects_its_sort_keys()) info_.distinct_type = "Ordered";
        info_.rewritten_query = fmt::format("SELECT {}._rid, {} AS orderByItems, {} AS payload{} WHERE ({}){}{}", alias,
                                            item_list(info_.order_by_expressions), payload, sources(),
                                            fmt::join(conditions, ") AND ("), order, row_limit());
    }

    void read_sort_keys() {
        for (std::size_t i = 0; i < traits_.descending.size(); ++i) {
            const syntax::Expression& key = *query_.order_by->keys[i].expression;
            info_.order_by.emplace_back(traits_.descending[i] ? "Descending" : "Ascending");
            info_.order_by_expressions.emplace_back(text_of(key));
        }
    }

    /// Whether equal rows are neighbours once they are sorted.
    bool selects_its_sort_keys() const {
        const auto& items = query_.select.items;
        const auto& keys = query_.order_by->keys;
        const auto same = [](const auto& item, const auto& key) {
            return syntax::same_tree(*item.expression, *key.expression);
        };
        return !items.empty() && std::is_permutation(items.begin(), items.end(), keys.begin(), keys.end(), same);
    }

    const engine::QueryTraits& traits_;
    syntax::Query query_;
    QueryInfo info_;
};

}  // namespace

std::optional<AggregateKind> aggregate_in(const syntax::Expression& expression) {
    const auto* call = expression.as<syntax::Call>();
    const functions::Function* function =
        call != nullptr && !call->user_defined ? functions::find_function(call->function.text) : nullptr;
    if (function == nullptr || function->role != functions::Role::Aggregate) return std::nullopt;
    return functions::aggregate_kind(*function);
}

bool sorts_by_function(const syntax::Query& query) {
    return query.order_by && std::ranges::any_of(query.order_by->keys, [](const syntax::SortKey& key) {
               return key.expression->as<syntax::Call>() != nullptr;
           });
}

syntax::QueryPtr counted_distinct_query(const Query& query) {
    const syntax::Query& outer = query.tree();
    if (outer.sources.size() != 1 || outer.sources.front().iterates || outer.select.items.size() != 1 || outer.where ||
        !outer.group_by.empty() || outer.select.top || outer.offset_limit) {
        return nullptr;
    }
    const syntax::Expression& count = *outer.select.items.front().expression;
    const auto* subquery = outer.sources.front().collection->as<syntax::Subquery>();
    if (subquery == nullptr || aggregate_in(count) != AggregateKind::Count) return nullptr;

    const syntax::Expression& counted = *count.as<syntax::Call>()->arguments.front();
    const auto* literal = counted.as<syntax::Literal>();
    const bool counts_every_row =
        literal != nullptr ? literal->value.is_defined() : counted.as<syntax::Name>() != nullptr;
    const syntax::Query& inner = *subquery->query;
    bool is_plain = inner.select.distinct && inner.group_by.empty() && !inner.sources.empty();
    for (const syntax::SelectItem& item : inner.select.items) {
        syntax::walk(*item.expression, [&](const syntax::Expression& part) { is_plain &= !aggregate_in(part); });
    }
    const bool reads_container = is_plain && inner.sources.front().collection->as<syntax::Subquery>() == nullptr;
    return counts_every_row && reads_container ? subquery->query : nullptr;
}

std::string_view obstacle_to_merging(const Query& query, const engine::QueryTraits& traits) {
    const syntax::Query& tree = query.tree();
    if (!traits.reads_items) return "a query without FROM";
    if (!traits.scores.empty() && (tree.select.distinct || !tree.sources.front().collection->as<syntax::Name>()))
        return "ORDER BY RANK together with DISTINCT, or with a path in FROM";
    if (traits.groups_in_from && !counted_distinct_query(query))
        return "DISTINCT, GROUP BY or an aggregate in the subquery of FROM";
    if (traits.sorts_groups) return "ORDER BY together with GROUP BY";
    return traits.composes_aggregate ? "an aggregate inside a larger expression" : "";
}

QueryInfo rewrite_for_partitions(const Query& query, const engine::QueryTraits& traits) {
    const syntax::QueryPtr counted = counted_distinct_query(query);
    if (!counted) return Rewriter(query, traits).rewrite();
    const syntax::Select& select = query.tree().select;
    const bool selects_value = select.kind == SelectKind::Value;
    return {.rewritten_query = without_placeholders(syntax::print(*counted)),
            .has_select_value = selects_value,
            .distinct_type = "Unordered",
            .distinct_count_alias = selects_value ? "" : syntax::named_items(select).front().name.text};
}

HybridSearchInfo rewrite_hybrid_search(const Query& query, const engine::QueryTraits& traits) {
    return Rewriter(query, traits).rewrite_ranking();
}

std::string text_for_tokens(const Query& query) {
    const syntax::Query& tree = query.tree();
    const auto is_sort_keys = [](const syntax::SelectItem& item) {
        return item.alias && item.alias->text == "orderByItems";
    };
    if (!tree.order_by || std::ranges::none_of(tree.select.items, is_sort_keys)) return "";
    return query.text().substr(0, tree.select.span.end) + query.text().substr(tree.order_by->span.start);
}

std::string without_placeholders(std::string text) {
    boost::replace_all(text, "{documentdb-", "\\u007Bdocumentdb-");
    return text;
}

}  // namespace orrery::rest
