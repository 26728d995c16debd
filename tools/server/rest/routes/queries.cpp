// Queries, their plans, and the feed of all items. A query is answered whole within the scope that its headers give.
// Without a scope, one whose rows would have to be merged is refused, as by the service, and the client follows a plan.

#include <algorithm>
#include <array>
#include <optional>

#include "core/json/checks.h"
#include "core/json/compare.h"
#include "core/partition/effective_key.h"
#include "tools/directives/directives.h"
#include "tools/server/rest/query/index_metrics.h"
#include "tools/server/rest/query/query_features.h"
#include "tools/server/rest/query/query_plan.h"
#include "tools/server/rest/query/query_rewrite.h"
#include "tools/server/rest/request/scope.h"
#include "tools/server/rest/routes/routes.h"
#include "tools/server/scripting/query_rules.h"

namespace orrery::rest {
namespace {

constexpr std::string_view route_header = "x-orrery-route";
/// The service's substatus for a query that the client has to run by its plan.
constexpr int needs_query_plan = 1004;

/// Drops the rows of a rewritten ORDER BY that come before the place at which the .NET SDK resumes.
class ResumeFilter {
public:
    ResumeFilter(const Target& target, const QuerySpec& spec, const Query& query)
        : values_(json::view(spec.resume_filter).member("value")),
          excludes_equal_(json::view(spec.resume_filter).member("exclude").is_true()) {
        if (values_.size() == 0) return;
        descending_ = engine::traits_of(query, spec.parameters, target.metadata.definition).descending;
        if (values_.size() != descending_.size()) refuse("resumeFilter must have a value for each key of ORDER BY");
        for (const json::Value value : values_.elements()) {
            if (value.is_object()) refuse_unsupported("resuming an ORDER BY at an array or an object");
        }
    }

    bool passes(const Json& row) const {
        if (values_.size() == 0) return true;
        const json::Value keys = json::view(row).member("orderByItems");
        for (std::size_t i = 0; i < descending_.size(); ++i) {
            // An empty array stands for undefined.
            const json::Value resumed = values_.element(i).is_array() ? json::Value() : values_.element(i);
            const std::weak_ordering place = json::compare(keys.element(i).member("item"), resumed);
            if (std::is_neq(place)) return std::is_gt(place) != descending_[i];
        }
        return !excludes_equal_;
    }

private:
    json::Value values_;
    bool excludes_equal_;
    std::vector<bool> descending_;
};

/// Browsers cannot set User-Agent, so later versions of the JavaScript SDK name themselves in a header of their own.
bool is_from(const Call& call, std::string_view sdk) {
    return std::ranges::any_of(std::array{"x-ms-useragent", "user-agent"}, [&](std::string_view header) {
        return call.header(header).find(sdk) != std::string_view::npos;
    });
}

bool is_from_javascript_sdk(const Call& call) {
    return is_from(call, "azure-cosmos-js/");
}

bool is_from_python_sdk(const Call& call) {
    return is_from(call, "azsdk-python-cosmos/");
}

Scope::RangeId meaning_of_range_id(const Call& call, std::string_view sql, bool follows_a_plan) {
    if (stands_for_all_ranges(sql)) return Scope::RangeId::AllRanges;
    // The JavaScript SDK (4.9.3) retries for ever if a request that follows a query plan is answered with 410/1002.
    return follows_a_plan && is_from_javascript_sdk(call) ? Scope::RangeId::AlsoItsChildren
                                                          : Scope::RangeId::UntilItSplits;
}

PlanOptions plan_options(const Call& call) {
    const Options& options = call.service.options;
    return {.carries_original = call.service.query_log || options.fail_on_fan_out || is_from_javascript_sdk(call),
            .client_follows_ranges = is_from_javascript_sdk(call) || is_from_python_sdk(call)};
}

/// Plans the request's query, and makes undefined the parameters that the request leaves out.
Query prepare(const Call& call, const Target& target, QuerySpec& spec) {
    Query query = scripting::plan_as_the_service(target.container(), spec.sql, call.script_limits());
    spec.parameters = engine::with_the_rest_undefined(std::move(spec.parameters), query);
    return query;
}

/// Whether the filter fixes one full key. The service does not notice when the parameters leave no item to match.
bool fixes_one_key(const Target& target, const QuerySpec& query, RouteKind route) {
    if (route == RouteKind::Empty) route = target.container().explain(query.sql).route;
    return route == RouteKind::SinglePartition;
}

/// The route, narrowed by a range in the headers. A range id does not count as narrowing, because it marks one of the
/// per-partition requests of a wider query.
RouteKind route_within(const Scope& scope, RouteKind route) {
    return route == RouteKind::FanOut && scope.is_sub_range ? RouteKind::Targeted : route;
}

/// Whether this request is the first page of a query's first partition. The log records only those, so that it counts
/// each query once.
bool starts_query(const Call& call, const Target& target, const Scope& scope, const QuerySpec& query) {
    if (!call.header("x-ms-continuation").empty() || query.resume_filter.is_defined() || is_further_part(query.sql))
        return false;
    const std::string& begin = scope.keys.begin;
    const bool may_follow_other_partition = scope.key.empty() && !scope.keys.empty() && !begin.empty() &&
                                            target.metadata.partitions.locate(begin).range.begin == begin;
    return !may_follow_other_partition ||
           begin <= ranges_of(target, target.container().explain(query.sql, query.parameters)).front().begin;
}

void check_fan_out(const Call& call, const Target& target, const QuerySpec& query, RouteKind route) {
    if (route != RouteKind::FanOut || !call.service.options.fail_on_fan_out || is_further_part(query.sql) ||
        directives::allows(original_of(query.sql), "fan-out")) {
        return;
    }
    const Explanation explanation = target.container().explain(original_of(query.sql), query.parameters);
    throw Error(Status::BadRequest, "the query is a fan-out, which --fail-on-fan-out refuses: " + explanation.reason,
                {.hint = explanation.suggestion});
}

/// The service's refusal of a query whose headers give no scope, if it has one. That goes by logical partitions, so a
/// container with a single physical partition gets it too.
std::optional<http::Response> refusal_without_scope(const Call& call, const Target& target, const QuerySpec& spec,
                                                    const Query& query) {
    if (call.flag(cross_partition_header) && engine::goes_item_by_item(query)) return std::nullopt;
    const engine::QueryTraits traits = engine::traits_of(query, spec.parameters, target.metadata.definition);
    const std::vector<std::string_view> features = features_needed(query, traits);
    if (!traits.reads_items && call.flag(cross_partition_header)) return std::nullopt;
    const Explanation explanation = target.container().explain(spec.sql, spec.parameters);
    const bool lacks_value = std::ranges::count(features, feature::non_value_aggregate) > 0;
    constexpr std::string_view needs_value =
        "Cross partition query only supports 'VALUE <AggregateFunc>' for aggregates.";
    if (fixes_one_key(target, spec, explanation.route)) {
        // The Python SDK's tests on live accounts expect this refusal even then. For other clients that is not known.
        if (lacks_value && query.tree().group_by.empty() && call.flag(cross_partition_header) &&
            is_from_python_sdk(call))
            refuse("{} Give the partition key beside the query.", needs_value);
        return std::nullopt;
    }

    engine::refuse_as_the_service(query, spec.parameters, target.metadata.definition, true);
    check_fan_out(call, target, spec, explanation.route);
    require_cross_partition(call);
    refuse_grouping_in_from(query, traits);
    if (lacks_value) refuse("{}", needs_value);
    if (features.empty()) return std::nullopt;

    http::Response response = error_response(
        Error(Status::BadRequest,
              "The provided cross partition query can not be directly served by the gateway. An SDK handles this "
              "answer by following the query plan. Without one, give a partition key or the id of a key range",
              {.substatus = needs_query_plan}));
    PlanOptions options = plan_options(call);
    options.client_follows_ranges = true;  // The request has no range of its own to confine the plan to.
    Json body = Json::parse(response.body);
    body.set("additionalErrorInfo", write_query_plan(make_query_plan(target, query, traits, explanation, options)));
    response.body = body.text();
    return response;
}

/// The effective key that the headers name, or an empty string. SDKs write the feed range of one key as its hash and
/// the next.
std::string key_named(const Target& target, const Scope& scope) {
    if (!scope.key.empty()) return partition::effective_key(target.key().version(), target.key().prefix(scope.key));
    if (!is_full_key(target, scope.keys.begin)) return {};
    std::string next = scope.keys.begin;
    for (auto byte = next.rbegin(); byte != next.rend(); ++byte) {
        *byte = static_cast<char>(*byte + 1);
        if (*byte != 0) break;
    }
    return scope.keys.end <= next ? scope.keys.begin : "";
}

Rows start(const Call& call, const Target& target, const Scope& scope, const Query& query, const Parameters& parameters,
           engine::Retrieval* retrieval) {
    QueryOptions options = call.query_options();
    options.partition_key = scope.key;
    options.range = scope.range;
    // A token holds only under the key that it was given for. It is not tied to a range, because ranges split.
    std::string token_text = text_for_tokens(query);
    if (const std::string key = key_named(target, scope); !key.empty()) {
        if (token_text.empty()) token_text = query.text();
        token_text += key;
    }
    return engine::run_query(target.container(), query, parameters, options,
                             {.find_function = scripting::function_finder(target.container()),
                              .token_text = std::move(token_text),
                              .refuses_as_the_service = true,
                              .pages_by_partition = !scope.is_given,
                              .retrieval = retrieval});
}

void add_index_metrics(http::Response& response, const Call& call, const Target& target, const Scope& scope,
                       const Query& query, const Parameters& parameters) {
    const bool wants_v2 = call.flag("x-ms-cosmos-populateindexmetrics-v2");
    if (!wants_v2 && !call.flag("x-ms-cosmos-populateindexmetrics")) return;
    const std::vector<engine::IndexUse> uses = engine::index_uses(query, parameters, target.metadata, scope.key.size());
    response.headers.add("x-ms-cosmos-index-utilization", wants_v2 ? index_metrics_v2(uses) : index_metrics(uses));
}

/// The Java SDK asks for these with every query, and fails if a count, a size or the ratio is missing.
std::string to_query_metrics(const QueryStatistics& statistics, const engine::Retrieval& retrieval,
                             std::size_t output_bytes) {
    const double ratio =
        retrieval.items == 0 ? 1 : static_cast<double>(retrieval.matches) / static_cast<double>(retrieval.items);
    return fmt::format(
        "totalExecutionTimeInMs={:.2f};retrievedDocumentCount={};retrievedDocumentSize={};outputDocumentCount={};"
        "outputDocumentSize={};indexUtilizationRatio={:.2f}",
        std::chrono::duration<double, std::milli>(statistics.elapsed).count(), retrieval.items,
        retrieval.bytes.value_or(output_bytes), statistics.rows, output_bytes, ratio);
}

/// A page of a query that has been started.
class PageReader {
public:
    PageReader(const Call& call, const Target& target, const Scope& scope, const Query& query,
               const Parameters& parameters)
        : target_(target),
          scope_(scope),
          wants_metrics_(call.flag("x-ms-documentdb-populatequerymetrics")),
          rows_(start(call, target, scope, query, parameters, wants_metrics_ ? &retrieval_ : nullptr)) {}
    PageReader(PageReader&&) = delete;

    QueryStatistics statistics() const { return rows_.statistics(); }

    template <typename Filter>
    http::Response read(Filter passes) {
        FeedPage page(target_.cached->rid_text, "Documents");
        for (const Json& row : rows_) {
            if (passes(row)) page.add_computed(row);
        }
        http::Response response = std::move(page).finish(rows_.continuation());
        const QueryStatistics statistics = rows_.statistics();
        if (wants_metrics_) {
            response.headers.add("x-ms-documentdb-query-metrics",
                                 to_query_metrics(statistics, retrieval_, response.body.size()));
        }
        set_charge(response, statistics.request_charge);
        add_session(response, target_, scope_);
        return response;
    }

private:
    const Target& target_;
    const Scope& scope_;
    const bool wants_metrics_;
    engine::Retrieval retrieval_;
    Rows rows_;
};

}  // namespace

http::Response serve_items(const Call& call, const Target& target) {
    const Scope scope = Scope::of(call, target);
    call.grant.require_items(target, Use::Read, scope.key);
    constexpr std::string_view sql = "SELECT * FROM c";
    PageReader page(call, target, scope, engine::plan_query(target.container(), sql), {});
    // The feed of one key's items is a query that depends on the key.
    if (call.service.query_log && !scope.key.empty() && call.header("x-ms-continuation").empty())
        call.service.query_log->add(sql, {}, target, scope.key, page.statistics().route);
    return page.read([](const Json&) { return true; });
}

http::Response serve_query(const Call& call, const Target& target) {
    QuerySpec query = call.query();
    const std::string original = original_of(query.sql);
    const Scope scope = Scope::of(call, target, meaning_of_range_id(call, query.sql, original != query.sql));
    call.grant.require_items(target, Use::Read, scope.key);
    const Query parsed = prepare(call, target, query);
    if (!scope.is_given) {
        if (auto refusal = refusal_without_scope(call, target, query, parsed)) return std::move(*refusal);
    }
    const ResumeFilter filter(target, query, parsed);

    PageReader page(call, target, scope, parsed, query.parameters);
    const QueryStatistics routed = page.statistics();
    const RouteKind route = route_within(scope, routed.route);
    if (call.service.query_log && starts_query(call, target, scope, query)) {
        call.service.query_log->add(original, query.parameters, target, scope.key, route);
    }
    check_fan_out(call, target, query, route);

    http::Response response = page.read([&](const Json& row) { return filter.passes(row); });
    add_index_metrics(response, call, target, scope, parsed, query.parameters);
    response.headers.add(route_header, to_string(route));
    response.headers.add("x-orrery-partitions",
                         fmt::format("{}/{}", routed.partitions_visited, routed.partitions_total));
    return response;
}

http::Response serve_query_plan(const Call& call, const Target& target) {
    QuerySpec query = call.query();
    const Query parsed = prepare(call, target, query);
    Explanation explanation = target.container().explain(query.sql, query.parameters);

    // A key in the headers confines the query as a filter on it would.
    if (const PartitionKey key = read_key(call, target); key.size() == target.key().levels()) {
        explanation = {
            .route = RouteKind::SinglePartition, .prefixes = {key}, .partitions = {{1, explanation.partitions->total}}};
    }
    const bool spans_keys = !fixes_one_key(target, query, explanation.route);
    engine::refuse_as_the_service(parsed, query.parameters, target.metadata.definition, spans_keys);
    const engine::QueryTraits traits = engine::traits_of(parsed, query.parameters, target.metadata.definition);
    if (spans_keys) refuse_grouping_in_from(parsed, traits);

    const std::string_view supported = call.header("x-ms-cosmos-supported-query-features");
    std::vector<std::string_view> needed = features_needed(parsed, traits);
    PlanOptions options = plan_options(call);
    // The JavaScript SDK cannot count distinct rows, so the server does that for it.
    if (is_from_javascript_sdk(call) && !lists_feature(supported, feature::distinct_count))
        options.is_beyond_client = std::erase(needed, feature::distinct_count) > 0;
    require_features(needed, supported);

    http::Response response{.body = write_query_plan(make_query_plan(target, parsed, traits, explanation, options))};
    response.headers.add(route_header, to_string(explanation.route));
    set_charge(response, 0);
    return response;
}

}  // namespace orrery::rest
