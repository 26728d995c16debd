#include "tools/server/rest/query/query_plan.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/feed_range.h"
#include "tools/server/rest/query/query_rewrite.h"

namespace orrery::rest {
namespace {

constexpr std::string_view original_comment = "\n-- rewritten from ";
constexpr std::string_view all_ranges_comment = "-- planned for all ranges at once\n";
constexpr std::string_view further_part_comment = "-- a further part of a hybrid search\n";
/// The bytes that a client may add to a rewritten query as its condition for resuming.
constexpr std::size_t room_for_resuming = 16 * 1024;

Json count_or_null(std::optional<std::int64_t> number) {
    return number ? Json(*number) : Json(nullptr);
}

Json to_json(const QueryInfo& info) {
    const Json distinct_count =
        info.distinct_count_alias ? Json::object({{"dCountAlias", *info.distinct_count_alias}}) : Json(nullptr);
    std::vector<Json> aliases;
    for (const auto& entry : info.aggregates_by_alias) aliases.emplace_back(entry.first);
    return Json::object({{"distinctType", info.distinct_type},
                         {"top", count_or_null(info.top)},
                         {"offset", count_or_null(info.offset)},
                         {"limit", count_or_null(info.limit)},
                         {"orderBy", Json::array(info.order_by)},
                         {"orderByExpressions", Json::array(info.order_by_expressions)},
                         {"groupByExpressions", Json::array(info.group_by_expressions)},
                         {"groupByAliases", Json::array(aliases)},
                         {"aggregates", Json::array(info.aggregates)},
                         {"groupByAliasToAggregateType", Json::object(info.aggregates_by_alias)},
                         {"rewrittenQuery", info.rewritten_query},
                         {"hasSelectValue", info.has_select_value},
                         {"dCountInfo", distinct_count},
                         {"hasNonStreamingOrderBy", info.sorts_by_score}});
}

Json to_json(const HybridSearchInfo& info) {
    std::vector<Json> components;
    for (const QueryInfo& component : info.components) components.push_back(to_json(component));
    return Json::object({{"globalStatisticsQuery", info.statistics_query},
                         {"componentQueryInfos", Json::array(components)},
                         {"componentWithoutPayloadQueryInfos", Json::array({})},
                         {"projectionQueryInfo", nullptr},
                         {"componentWeights", Json::array(info.weights)},
                         {"skip", count_or_null(info.skip)},
                         {"take", count_or_null(info.take)},
                         {"requiresGlobalStatistics", info.needs_statistics}});
}

/// A full key is written as a point, unless a partition starts at it. The JavaScript SDK can mistake such a point for
/// the end of the previous partition.
Json to_json(const Target& target, const partition::Range& range) {
    const auto& partitions = target.metadata.partitions;
    const bool is_point = is_full_key(target, range.begin) && partitions.locate(range.begin).range.begin != range.begin;
    return Json::object({{"min", partition::to_hex(range.begin)},
                         {"max", partition::to_hex(is_point ? range.begin : range.end)},
                         {"isMinInclusive", true},
                         {"isMaxInclusive", is_point}});
}

/// A range that holds no key and belongs to the first partition.
partition::Range keyless_range() {
    return {.end = std::string(1, '\0')};
}

/// The client cannot merge the query's rows, which does not matter if they come from one logical partition. The answer
/// is the same whatever the physical partitions are, so that a query does not begin to fail as its container grows.
QueryInfo info_without_merging(const Query& query, std::string_view obstacle, const Explanation& explanation,
                               const PlanOptions& options) {
    const bool spans_partitions = explanation.route == RouteKind::Targeted || explanation.route == RouteKind::FanOut;
    if (spans_partitions && !options.client_follows_ranges) {
        throw Error(Status::BadRequest, fmt::format("there is no query plan across partitions for {}", obstacle),
                    {.hint = "give the query a partition key"});
    }
    QueryInfo info{.has_select_value = query.tree().select.kind == syntax::SelectKind::Value};
    if (spans_partitions) info.rewritten_query = std::string(all_ranges_comment) + without_placeholders(query.text());
    return info;
}

/// Ends `rewritten` with a comment that holds the original, if there is room.
void append_original(std::string& rewritten, const Query& original) {
    if (rewritten.empty()) rewritten = without_placeholders(original.text());
    const std::string comment = std::string(original_comment) + without_placeholders(Json(original.text()).text());
    if (rewritten.size() + comment.size() + room_for_resuming <= syntax::max_text_bytes) rewritten += comment;
}

void append_original(HybridSearchInfo& info, const Query& original) {
    append_original(info.statistics_query.insert(0, further_part_comment), original);
    for (QueryInfo& component : info.components) {
        if (&component != &info.components.front()) component.rewritten_query.insert(0, further_part_comment);
        append_original(component.rewritten_query, original);
    }
}

}  // namespace

Json make_query_plan(const Target& target, const Query& query, const engine::QueryTraits& traits,
                     const Explanation& explanation, const PlanOptions& options) {
    const std::string_view obstacle = obstacle_to_merging(query, traits);
    const bool is_merged = obstacle.empty() && !options.is_beyond_client;
    std::vector<Json> ranges;
    for (const partition::Range& range : ranges_of(target, explanation)) ranges.push_back(to_json(target, range));

    QueryInfo info;
    Json hybrid_info = nullptr;
    if (is_merged && !traits.scores.empty()) {
        HybridSearchInfo hybrid = rewrite_hybrid_search(query, traits);
        if (options.carries_original) append_original(hybrid, query);
        hybrid_info = to_json(hybrid);
        info.has_select_value = query.tree().select.kind == syntax::SelectKind::Value;
    } else {
        info = is_merged ? rewrite_for_partitions(query, traits)
                         : info_without_merging(query, obstacle, explanation, options);
        if (options.carries_original) append_original(info.rewritten_query, query);
    }
    if (stands_for_all_ranges(info.rewritten_query)) ranges = {to_json(target, keyless_range())};
    Json plan = Json::object({{"partitionedQueryExecutionInfoVersion", 2},
                              {"queryInfo", to_json(info)},
                              {"queryRanges", Json::array(ranges)}});
    if (hybrid_info.type() == Json::Type::Object) plan.set("hybridSearchQueryInfo", hybrid_info);
    return plan;
}

std::vector<partition::Range> ranges_of(const Target& target, const Explanation& explanation) {
    std::vector<partition::Range> ranges;
    for (const PartitionKey& prefix : explanation.prefixes)
        ranges.push_back(partition::to_range(target.key(), prefix, {}));
    // An aggregate over no items still returns a row, so the client must query at least one partition.
    if (ranges.empty()) ranges.push_back(keyless_range());
    std::ranges::sort(ranges);
    ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
    return ranges;
}

bool is_full_key(const Target& target, std::string_view effective_key) {
    return target.key().version() == partition::HashVersion::V1
               ? !effective_key.empty()
               : effective_key.size() == target.key().levels() * partition::level_size;
}

std::string original_of(std::string_view sql) {
    const std::size_t comment = sql.rfind(original_comment);
    json::Builder original;
    const bool has_original = comment != sql.npos &&
                              json::try_parse(sql.substr(comment + original_comment.size()), original) &&
                              original.value().is_string();
    return std::string(has_original ? original.value().as_string() : sql);
}

bool stands_for_all_ranges(std::string_view sql) {
    return sql.starts_with(all_ranges_comment);
}

bool is_further_part(std::string_view sql) {
    return sql.starts_with(further_part_comment);
}

std::string write_query_plan(const Json& plan) {
    std::string text = plan.text();
    // The quotes in a string are escaped, so this can only be the member.
    constexpr std::string_view opening = R"(,"componentWeights":[)";
    const std::size_t found = text.find(opening);
    if (found == std::string::npos) return text;

    std::string weights;
    for (const json::Value weight :
         json::view(plan).member("hybridSearchQueryInfo").member("componentWeights").elements()) {
        const std::string number = json::to_text(weight);
        weights +=
            (weights.empty() ? "" : ",") + number + (number.find_first_of(".eE") == std::string::npos ? ".0" : "");
    }
    const std::size_t begin = found + opening.size();
    return text.replace(begin, text.find(']', begin) - begin, weights);
}

}  // namespace orrery::rest
