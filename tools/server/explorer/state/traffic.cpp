#include "tools/server/explorer/state/traffic.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "core/json/text.h"
#include "tools/cli/terminal/terminal.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::explorer {
namespace {

/// A request that was refused may hold anything, so text that is not JSON gives undefined.
Json parse_leniently(std::string_view text) {
    json::Builder parsed;
    return json::try_parse(json::without_byte_order_mark(text), parsed) ? parsed.json() : Json();
}

std::string string_member(const Json& object, std::string_view name) {
    const json::Value member = json::view(object).member(name);
    return std::string(member.is_string() ? member.as_string() : "");
}

std::string as_utf8(std::string_view text) {
    return json::is_utf8(text) ? std::string(text) : cli::sanitized(text);
}

rest::Address address_of(std::string_view target) try {
    return rest::Address::of_target(target);
} catch (const Error&) {
    return {};
}

/// A request may name a container that is gone, or give a name that none can have.
std::optional<rest::Target> container_at(rest::ContainerCache& containers, const rest::Address& address) try {
    return containers.open(address);
} catch (const Error&) {
    return std::nullopt;
}

/// Empty unless the request works on items.
std::string_view operation_on_items(std::string_view method, const rest::Address& address) {
    const bool is_named = !address.name(2).empty();
    if (address.type(2) == "sprocs") return is_named && method == "POST" ? "procedure" : "";
    if (address.type(2) != "docs") return "";
    if (method == "GET") return is_named ? "read" : "read feed";
    if (method == "POST") return "create";
    if (method == "PUT") return "replace";
    return method == "PATCH" ? "patch" : method == "DELETE" ? "delete" : "";
}

/// The message of a refused query is the service's report, which is JSON itself.
std::string error_message(const Recorded& recorded) {
    const std::string message = string_member(parse_leniently(recorded.answer), "message");
    const Json report = parse_leniently(message);
    if (const json::Value first = json::view(report).member("errors").element(0); first.is_object())
        return string_member(json::own(first), "message");
    return message.empty() ? fmt::format("status {}", recorded.status) : message;
}

}  // namespace

Traffic::Exchanges Traffic::after(std::uint64_t number) {
    const std::scoped_lock lock(mutex_);
    for (const Recorded& recorded : recorder_.after(decoded_.empty() ? 0 : decoded_.back()->number)) {
        decoded_.push_back(std::make_shared<const Exchange>(decode(recorded)));
        if (decoded_.size() > max_recorded_requests) decoded_.pop_front();
    }
    return {std::ranges::upper_bound(decoded_, number, {}, &Exchange::number), decoded_.end()};
}

Exchange Traffic::decode(const Recorded& recorded) {
    Exchange exchange{.number = recorded.number,
                      .time = recorded.time,
                      .duration = recorded.duration,
                      .status = recorded.status,
                      .charge = std::strtod(recorded.charge.c_str(), nullptr),
                      .error = recorded.status >= 400 ? error_message(recorded) : "",
                      .operation = std::string(recorded.operation),
                      .route = recorded.route,
                      .partitions = recorded.partitions};
    const rest::Address address = address_of(recorded.target);
    const std::string_view on_items = operation_on_items(recorded.method, address);
    if (exchange.operation.empty() || (on_items.empty() && exchange.operation != "query"))
        exchange.operation = on_items;
    if (exchange.operation.empty()) exchange.operation = as_utf8(recorded.method);
    // A target that is a whole URL may hold a password.
    if (recorded.target.starts_with('/'))
        exchange.path = as_utf8(rest::percent_decode(recorded.target.substr(0, recorded.target.find('?'))));
    if (!address.is_in_container()) return exchange;

    // A request may name its container by `_rid`.
    const std::optional<rest::Target> target = container_at(containers_, address);
    exchange.container = target ? target->container().id() : address.name(1);
    exchange.database = target ? target->cached->name.substr(0, target->cached->name.find('/')) : address.name(0);
    if (on_items.empty()) return exchange;

    exchange.id = address.name(2);
    if (const Json key = parse_leniently(recorded.key); key.type() == Json::Type::Array) exchange.key = key.elements();
    if (recorded.operation.starts_with("query")) {
        decode_query(recorded, exchange);
    } else if (target && !exchange.key.empty()) {
        exchange.route =
            to_string(target->key().is_full(exchange.key) ? RouteKind::SinglePartition : RouteKind::Targeted);
    } else if (exchange.operation == "read feed") {
        exchange.route = to_string(RouteKind::FanOut);
    }
    return exchange;
}

void Traffic::decode_query(const Recorded& recorded, Exchange& exchange) {
    const Json spec = parse_leniently(recorded.body);
    const std::string sent = spec.is_defined() ? string_member(spec, "query") : as_utf8(recorded.body);
    for (const json::Value parameter : json::view(spec).member("parameters").elements()) {
        if (const json::Value name = parameter.member("name"); name.is_string())
            exchange.parameters.push_back({std::string(name.as_string()), json::own(parameter.member("value"))});
    }

    // A query across partitions may be answered with its plan, which is no failure.
    const Json answer = parse_leniently(recorded.answer);
    const Json plan = recorded.status < 400 ? answer : parse_leniently(string_member(answer, "additionalErrorInfo"));
    if (plan.is_defined()) {
        exchange.operation = "query plan";
        exchange.error.clear();
        exchange.route.clear();  // It reads nothing, and an SDK may leave out the key that narrows the query itself.
        rewrites_.add(sent, plan);
    }
    exchange.query = plan.is_defined() ? sent : rewrites_.original_of(sent);
    if (!recorded.is_continued && !spec["resumeFilter"].is_defined()) exchange.part = recorded.range + ' ' + sent;
}

}  // namespace orrery::explorer
