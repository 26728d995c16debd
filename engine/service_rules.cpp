// What the tools need to know of a query's plan to treat it as the service does.

#include "core/functions/call_context.h"
#include "core/functions/search/plan_functions.h"
#include "core/functions/search/ranking.h"
#include "core/functions/search/vector.h"
#include "engine/sql.h"
#include "engine/state.h"
#include "planner/explain/cautions.h"
#include "planner/explain/index_use.h"
#include "planner/physical/index_lookup.h"
#include "planner/planner.h"
#include "planner/routing/public_route.h"

namespace orrery::engine {
namespace {

bool sorts_descending(const planner::SortKey& key, const planner::Bindings& bindings) {
    const planner::Term& term = *key.term;
    if (term.function == &functions::farness) return false;
    if (term.function != &functions::nearness) return key.descending;
    // VectorDistance puts the nearest first.
    const auto options = term.operands.size() == 4 ? bindings.value_of(term.operand(3)) : std::nullopt;
    return functions::larger_is_nearer(options.value_or(json::Value()));
}

/// Whether rows that agree in all of `terms` are in one logical partition.
bool fix_the_key(std::span<const planner::TermPtr> terms, const partition::KeyDefinition& key) {
    return std::ranges::all_of(key.paths(), [&](const partition::KeyPath& path) {
        return std::ranges::any_of(terms, [&](const planner::TermPtr& term) {
            return term->kind == planner::TermKind::Item ||
                   (term->kind == planner::TermKind::Path && term->names == path.names);
        });
    });
}

/// Whether a query with DISTINCT or GROUP BY in its FROM gives the rows that each logical partition gives alone.
bool runs_key_by_key(const planner::Plan& plan, json::Value definition) {
    const planner::Block& inner = *plan.root.inner;
    const bool merges = plan.root.grouping || plan.root.distinct || !plan.order.empty() || plan.top || plan.limit;
    if (merges || inner.inner || (inner.grouping && inner.distinct)) return false;
    std::vector<planner::TermPtr> keys;
    if (inner.grouping) {
        for (const planner::Grouping::Key& key : inner.grouping->keys) keys.push_back(key.term);
    } else {
        keys = inner.projection->kind == planner::TermKind::Object ? inner.projection->operands
                                                                   : std::vector{inner.projection};
    }
    return fix_the_key(keys, partition::KeyDefinition::from_json(definition.member("partitionKey")));
}

std::vector<QueryTraits::Score> scores_of(const planner::Ranking& ranking, const planner::Bindings& bindings) {
    json::Arena arena;
    const functions::QueryClock clock{};
    functions::CallContext context(arena, clock);
    const auto value_of = [&](const planner::TermPtr& term) {
        return term ? bindings.value_of(*term).value_or(json::Value()) : json::Value();
    };
    std::vector<QueryTraits::Score> scores;
    for (const planner::Ranking::Scorer& scorer : ranking.scorers) {
        const json::Value weight = value_of(ranking.weights).element(scores.size());
        scores.push_back(
            {.is_full_text = scorer.search_terms != nullptr, .weight = weight.is_number() ? weight.as_number() : 1});
        const json::Value terms = value_of(scorer.search_terms);
        const functions::SearchTerms search(terms, scorer.language, context);
        for (const auto& term : search.terms())
            scores.back().terms.emplace_back(terms.element(term.number).as_string());
    }
    return scores;
}

}  // namespace

Parameters with_the_rest_undefined(Parameters parameters, const Query& query) {
    const PlanPtr plan = Access::plan(query);
    std::vector<bool> is_given(plan->parameters.size());
    for (const Parameter& parameter : parameters) {
        const auto number = plan->parameter_numbers.find(parameter.name);
        if (number != plan->parameter_numbers.end()) is_given[number->second] = true;
    }
    for (std::size_t number = 0; number < is_given.size(); ++number) {
        if (!is_given[number]) parameters.push_back({plan->parameters[number].name, {}});
    }
    return parameters;
}

void refuse_as_the_service(const Query& query, const Parameters& parameters, const Json& definition,
                           bool spans_partitions) {
    const PlanPtr plan = planner::specialize(Access::plan(query), json::view(definition), parameters);
    planner::refuse_as_the_service(*plan, json::view(definition).member("indexingPolicy"), spans_partitions);
}

bool goes_item_by_item(const Query& query) {
    const PlanPtr plan = Access::plan(query);
    const syntax::Query& tree = query.tree();
    return plan->root.input == planner::Block::Input::Items && !plan->root.grouping && !plan->root.distinct &&
           !tree.select.distinct && !tree.select.top && !tree.order_by && !tree.offset_limit;
}

QueryTraits traits_of(const Query& query, const Parameters& parameters, const Json& definition) {
    const PlanPtr plan = planner::specialize(Access::plan(query), json::view(definition), parameters);
    const planner::Bindings bindings(*plan, parameters);
    const auto count = [&](const planner::TermPtr& term) {
        return term ? bindings.value_of(*term).value_or(json::Value()).to_integer() : std::nullopt;
    };
    QueryTraits traits{.reads_items = plan->item_block() != nullptr,
                       .aggregates = plan->root.grouping.has_value(),
                       .groups_in_from = plan->root.inner && !runs_key_by_key(*plan, json::view(definition)),
                       .sorts_groups = plan->has_caution(planner::rules::sorted_groups),
                       .composes_aggregate = plan->has_caution(planner::rules::composed_aggregate),
                       .weighs_scores = plan->ranking && plan->ranking->weights,
                       .top = count(plan->top),
                       .offset = count(plan->offset),
                       .limit = count(plan->limit)};
    for (const planner::SortKey& key : plan->order) traits.descending.push_back(sorts_descending(key, bindings));
    if (plan->ranking) traits.scores = scores_of(*plan->ranking, bindings);
    return traits;
}

std::optional<Route> route_by_indexed_filters(const Query& query, const Parameters& parameters,
                                              const ContainerProperties& container) {
    const json::Value definition = json::view(container.definition);
    const PlanPtr plan = planner::specialize(Access::plan(query), definition, parameters);
    const planner::IndexLookup lookup = planner::find_index_lookup(planner::Bindings(*plan, parameters), definition);
    if (lookup.is_exact) return std::nullopt;
    const planner::Plan indexed = planner::plan_to_count(*plan, lookup);
    const planner::Bindings bindings(indexed, parameters);
    const partition::KeyDefinition key(container.partition_key);
    json::Arena arena;
    return planner::to_public(planner::route(bindings, key, arena), key.levels());
}

std::vector<IndexUse> index_uses(const Query& query, const Parameters& parameters, const ContainerMetadata& container,
                                 std::size_t key_levels) {
    const json::Value definition = json::view(container.definition);
    const PlanPtr plan = planner::specialize(Access::plan(query), definition, parameters);
    std::vector<IndexUse> uses;
    for (planner::IndexUse& use : planner::find_index_uses(planner::Bindings(*plan, parameters), definition,
                                                           std::span(container.key.paths()).first(key_levels))) {
        uses.push_back({std::move(use.paths), use.exists});
    }
    return uses;
}

}  // namespace orrery::engine
