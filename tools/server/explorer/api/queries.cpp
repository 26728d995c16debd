// Explains and runs queries as the library does, with the rows of all partitions merged.

#include <algorithm>
#include <set>

#include "core/json/checks.h"
#include "core/partition/feed_range.h"
#include "core/partition/system_properties.h"
#include "tools/cli/output/explanation.h"
#include "tools/cli/output/output.h"
#include "tools/schema/empty_result.h"
#include "tools/server/explorer/api/endpoints.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t default_page_rows = 100;
constexpr std::size_t max_page_rows = 10'000;
constexpr std::size_t max_prefixes_listed = 10;
constexpr std::chrono::milliseconds time_to_explain_no_rows{300};

/// A value is JSON text. What is not JSON is a string, so that a name needs no quotes. An empty one is not given.
Parameters read_parameters(const Call& call, const Query& query) {
    const json::Value given =
        expect_optional(json::view(call.arguments).member("parameters"), json::Type::Object, "parameters");
    Parameters parameters;
    for (const QueryName& parameter : query.parameters()) {
        const std::string text = optional_text(given.member(parameter.name), parameter.name);
        json::Builder parsed;
        if (!text.empty())
            parameters.push_back({parameter.name, json::try_parse(text, parsed) ? parsed.json() : Json(text)});
    }
    return parameters;
}

Json parameters_json(const Query& query, const Parameters& given) {
    return cli::json_array(query.parameters(), [&](const QueryName& parameter) {
        const auto found = std::ranges::find(given, parameter.name, &Parameter::name);
        return Json::object({{"name", parameter.name},
                             {"type", found == given.end() ? Json() : Json(json::type_name(found->value.type()))}});
    });
}

/// The places of the physical partitions on the route. It is undefined if that depends on a parameter without a value.
Json visited_partitions(const rest::Target& target, const Explanation& explanation) {
    const partition::PartitionMap& map = target.metadata.partitions;
    std::set<std::size_t> places;
    for (const PartitionKey& prefix : explanation.prefixes) {
        const auto is_open = [](const Json& value) {
            return value.type() == Json::Type::Object && value.view().size() > 0;
        };
        if (std::ranges::any_of(prefix, is_open)) return {};
        for (const partition::PhysicalPartition& each : map.overlapping(partition::to_range(target.key(), prefix, {})))
            places.insert(static_cast<std::size_t>(&each - map.partitions().data()));
    }
    return Json::array({places.begin(), places.end()});
}

bool is_whole_item(const Json& row) {
    const auto is_present = [&](std::string_view name) { return json::view(row).member(name).is_defined(); };
    return json::view(row).member("id").is_string() && std::ranges::all_of(system_property_names, is_present);
}

Json warning_json(const QueryWarning& warning) {
    return Json::object(
        {{"message", warning.message}, {"start", warning.position.span.start}, {"end", warning.position.span.end}});
}

/// What `orrery explain` gives, with keys as text, warnings by their places, and the partitions on the route.
Json route_json(const rest::Target& target, Explanation explanation, const std::optional<QueryStatistics>& statistics) {
    const Json visited = visited_partitions(target, explanation);
    const std::size_t prefix_count = explanation.prefixes.size();
    explanation.prefixes.resize(std::min(prefix_count, max_prefixes_listed));
    Json answer = cli::explanation_json(explanation, statistics);
    answer.set("prefixes", cli::json_array(explanation.prefixes, key_json)).set("prefixCount", prefix_count);
    answer.set("warnings", cli::json_array(explanation.warnings, warning_json));
    answer.set("visited", visited).set("partitionCount", target.metadata.partitions.size());
    return answer;
}

}  // namespace

/// A query that is being typed is usually wrong, so its fault is part of the answer.
Json explain_query(const Call& call) {
    const rest::Target target = call.target();
    const PartitionKey key = call.key(target);
    Json answer = Json::object();
    try {
        const Query query = Query::parse(call.text("query"));
        const Parameters parameters = read_parameters(call, query);
        answer.set("parameters", parameters_json(query, parameters)).set("formatted", query.formatted());
        const Container& container = target.container();
        Explanation explanation =
            key.empty() ? container.explain(query, parameters) : container.within(key).explain(query, parameters);
        answer.set("explanation", route_json(target, std::move(explanation), {}));
    } catch (const Error& error) {
        if (error.status() >= Status::InternalServerError) throw;
        answer.set("error", error_json(error));
    }
    return answer;
}

Json run_query(const Call& call) {
    const Jobs::Running job(call.state.jobs, call.text("job"));
    job->check_cancelled();
    const rest::Target target = call.target();
    const Container& container = target.container();
    const Query query = engine::plan_query(container, call.text("query"));
    const Parameters parameters = read_parameters(call, query);
    const QueryOptions options{
        .partition_key = call.key(target),
        .page_size = std::max<std::size_t>(call.number("rows", default_page_rows, max_page_rows), 1),
        .continuation = call.text("continuation"),
        .stop = job->stop_token(),
        .time_limit = call.state.service.options.query_time_limit,
        .profile = true};
    Rows rows = engine::run_query(container, query, parameters, options,
                                  {.find_function = scripting::function_finder(container)});
    std::vector<Json> texts;
    std::vector<Json> items;
    bool is_blank = options.continuation.empty();
    for (const Json& row : rows) {
        texts.emplace_back(row.text());
        if (call.flag("namesItems")) items.push_back(is_whole_item(row) ? name_json(target, json::view(row)) : nullptr);
        is_blank = is_blank && schema::is_blank_row(row);
    }
    std::vector<std::string> notes;
    if (is_blank) {
        notes = schema::explain_empty_result(container, query, parameters,
                                             {.time = time_to_explain_no_rows, .stop = options.stop});
    }
    return Json::object({{"rows", Json::array(texts)},
                         {"items", Json::array(items)},
                         {"continuation", unless_empty(rows.continuation())},
                         {"explanation", route_json(target, rows.explain(), rows.statistics())},
                         {"notes", cli::json_array(notes)}});
}

}  // namespace orrery::explorer
