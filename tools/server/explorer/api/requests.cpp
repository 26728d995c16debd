// The applications' recent requests, and the advisor's report on them.

#include <map>
#include <sstream>

#include "core/json/checks.h"
#include "tools/advisor/workload/workload_file.h"
#include "tools/cli/advice/views.h"
#include "tools/cli/output/output.h"
#include "tools/server/explorer/api/endpoints.h"

namespace orrery::explorer {
namespace {

Json exchange_json(const std::shared_ptr<const Exchange>& exchange) {
    Json parameters = Json::object();
    for (const auto& [name, value] : exchange->parameters) {
        if (value.is_defined()) parameters.set(name, value.text());
    }
    return Json::object({{"number", exchange->number},
                         {"time", exchange->time.time_since_epoch() / std::chrono::milliseconds(1)},
                         {"milliseconds", std::chrono::duration<double, std::milli>(exchange->duration).count()},
                         {"status", exchange->status},
                         {"charge", exchange->charge},
                         {"error", unless_empty(exchange->error)},
                         {"operation", exchange->operation},
                         {"path", exchange->path},
                         {"database", unless_empty(exchange->database)},
                         {"container", unless_empty(exchange->container)},
                         {"id", unless_empty(exchange->id)},
                         {"key", key_json(exchange->key)},
                         {"route", unless_empty(exchange->route)},
                         {"partitions", unless_empty(exchange->partitions)},
                         {"query", unless_empty(exchange->query)},
                         {"parameters", parameters}});
}

/// The line that `--log-queries` would have for the request, as far as it is known. It is undefined if there is none.
Json log_entry(const rest::Target& target, const Exchange& exchange) {
    if (exchange.key.size() > target.key().levels()) return {};
    Json key = Json::object();
    for (std::size_t level = 0; level < exchange.key.size(); ++level)
        key.set(target.key().paths()[level].text, exchange.key[level]);
    Json entry = Json::object({{"partitionKey", exchange.key.empty() ? Json() : key}});
    if (exchange.operation == "read feed" && !exchange.key.empty()) return entry.set("query", "SELECT * FROM c");
    if (exchange.operation == "query") {
        if (exchange.part.empty() || exchange.query.empty()) return {};
        Json parameters = Json::object();
        for (const auto& [name, value] : exchange.parameters) parameters.set(name, value);
        return entry.set("query", exchange.query).set("parameters", parameters);
    }
    if (exchange.key.empty() || !advisor::Operation::kind_named(exchange.operation)) return {};
    return entry.set("operation", exchange.operation).set("name", exchange.operation == "procedure" ? exchange.id : "");
}

/// An SDK may run a query as a request for each partition. So it has run as often as its most frequent part was sent.
advisor::Workload to_workload(const rest::Target& target, const Traffic::Exchanges& exchanges) {
    struct Counts {
        std::map<std::string, std::size_t> parts;
        std::size_t runs = 0;
    };
    std::map<std::string, Counts> entries;
    std::stringstream log;
    for (const auto& exchange : exchanges) {
        if (exchange->status >= 400 || exchange->database + '/' + exchange->container != target.cached->name) continue;
        const Json entry = log_entry(target, *exchange);
        if (!entry.is_defined()) continue;
        Counts& counts = entries[entry.text()];
        if (++counts.parts[exchange->part] <= counts.runs) continue;
        ++counts.runs;
        log << entry << '\n';
    }
    return entries.empty() ? advisor::Workload() : advisor::read_workload(log, "traffic");
}

}  // namespace

Json list_requests(const Call& call) {
    const bool is_same_server = call.text("instance") == call.state.instance;
    const Traffic::Exchanges exchanges = call.state.traffic.after(is_same_server ? call.number("after", 0) : 0);
    return Json::object({{"instance", call.state.instance},
                         {"kept", max_recorded_requests},
                         {"requests", cli::json_array(exchanges, exchange_json)}});
}

Json give_advice(const Call& call) {
    const Jobs::Running job(call.state.jobs, call.text("job"));
    const rest::Target target = call.target();
    const ContainerProperties properties = target.container().properties();
    const std::optional<Throughput> throughput = target.container().throughput();

    advisor::AdviceRequest request{.workload = to_workload(target, call.state.traffic.after(call.number("after", 0)))};
    // The container's own limits may have been lowered to watch splits, and the advice is for the service's.
    request.expectations.container = {.partition_key = properties.partition_key,
                                      .unique_keys = properties.unique_keys,
                                      .definition = properties.definition};
    request.expectations.current_throughput = throughput;
    request.expectations.queries_input = "in the traffic";
    request.expectations.write_rate_input = "\"Writes per second\"";
    if (const std::uint64_t size = call.number("expectedBytes", 0); size > 0) request.expectations.expected_size = size;
    if (const std::uint64_t rate = call.number("writesPerSecond", 0, UINT32_MAX); rate > 0)
        request.expectations.writes_per_second = rate;

    const advisor::Advice advice = advisor::advise(std::move(request), [&](const auto& take) {
        engine::scan_items(target.container(), {}, [&](const engine::ScannedItem& item) {
            job->check_cancelled();
            take(item.body);
            return true;
        });
    });
    const cli::Definition definition({call.text("database"), call.text("container")}, advice.container.partition_key,
                                     properties, throughput);
    const std::string page = cli::advice_page(advice, definition);
    return Json::object(
        {{"advice", cli::advice_json(advice, definition)}, {"page", page}, {"report", call.state.reports.add(page)}});
}

}  // namespace orrery::explorer
