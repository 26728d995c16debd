#include "tools/server/rest/query/query_features.h"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "tools/server/http/message.h"
#include "tools/server/rest/protocol/text.h"
#include "tools/server/rest/query/query_rewrite.h"

namespace orrery::rest {

std::vector<std::string_view> features_needed(const Query& query, const engine::QueryTraits& traits) {
    using enum functions::AggregateKind;
    if (!traits.reads_items) return {};
    const syntax::Query& tree = query.tree();
    std::vector<std::string_view> needed;
    const auto need = [&](std::string_view name, bool is_needed) {
        if (is_needed) needed.push_back(name);
    };
    if (!traits.scores.empty()) {
        need("HybridSearch", true);
        need("WeightedRankFusion", traits.weighs_scores);
        return needed;
    }

    std::vector<functions::AggregateKind> aggregates;
    for (const syntax::SelectItem& item : tree.select.items) {
        if (const auto kind = aggregate_in(*item.expression)) aggregates.push_back(*kind);
    }
    const auto uses = [&](functions::AggregateKind kind) { return std::ranges::count(aggregates, kind) > 0; };
    const bool selects_value = tree.select.kind == syntax::SelectKind::Value;
    const bool counts_distinct = counted_distinct_query(query) != nullptr;
    const bool sorts = !traits.descending.empty();

    need("Aggregate", selects_value && !aggregates.empty() && !counts_distinct);
    need("CompositeAggregate", traits.composes_aggregate);
    need("Distinct", tree.select.distinct || counts_distinct);
    need("GroupBy", !tree.group_by.empty());
    need("MultipleAggregates", aggregates.size() > 1);
    need("MultipleOrderBy", traits.descending.size() > 1);
    need("OffsetAndLimit", tree.offset_limit.has_value());
    need("OrderBy", traits.descending.size() == 1);
    need("Top", tree.select.top != nullptr);
    need(feature::non_value_aggregate, !selects_value && !aggregates.empty());
    need(feature::distinct_count, counts_distinct);
    need("NonStreamingOrderBy", sorts && sorts_by_function(tree));
    need("ListAndSetAggregate", uses(MakeList) || uses(MakeSet));
    need("CountIf", uses(CountIf));
    return needed;
}

void refuse_grouping_in_from(const Query& query, const engine::QueryTraits& traits) {
    if (!traits.reads_items || !traits.groups_in_from || counted_distinct_query(query)) return;
    throw Error(Status::BadRequest,
                "DISTINCT, GROUP BY or an aggregate in the subquery of FROM is not supported across partitions: the "
                "service does not merge its rows",
                {.hint = "give the query a partition key, or run the subquery alone and finish in the application"});
}

bool lists_feature(std::string_view supported, std::string_view name) {
    return std::ranges::any_of(split(supported, ','), [&](std::string_view listed) {
        return http::equal_ignoring_case(boost::trim_copy(std::string(listed)), name);
    });
}

void require_features(const std::vector<std::string_view>& needed, std::string_view supported) {
    std::string missing;
    for (const std::string_view name : needed) {
        if (!lists_feature(supported, name))
            missing += fmt::format("\nQuery contained {}, which the calling client does not support.", name);
    }
    if (missing.empty()) return;
    throw Error(Status::BadRequest,
                "Query contains 1 or more unsupported features. Upgrade your SDK to a version that does support the "
                "requested features:" +
                    missing,
                {.hint = "the service refuses this too; give the query a partition key, or merge in the application"});
}

}  // namespace orrery::rest
