#include "tools/server/explorer/api/endpoints.h"

#include <algorithm>

#include "core/json/checks.h"
#include "tools/server/rest/access/authentication.h"

namespace orrery::explorer {
namespace {

struct Endpoint {
    std::string_view name;
    Json (*answer)(const Call&);
};

constexpr Endpoint endpoints[] = {
    {"account", list_account},   {"container", describe_container},
    {"check", check_container},  {"keys", list_keys},
    {"items", list_items},       {"item", open_item},
    {"blank", blank_item},       {"save", save_item},
    {"delete", delete_item},     {"explain", explain_query},
    {"query", run_query},        {"vocabulary", list_vocabulary},
    {"paths", list_paths},       {"partitions", describe_partitions},
    {"upload", upload},          {"import", import_upload},
    {"samples", import_samples}, {"progress", report_progress},
    {"cancel", cancel_job},      {"requests", list_requests},
    {"advice", give_advice},
};

}  // namespace

http::Response call_endpoint(State& state, const http::Request& request, std::string_view name) {
    rest::Address address = rest::Address::of_target(request.target);
    rest::Grant grant = rest::authenticate(state.service, request, address);
    grant.require_master_key();

    const auto* endpoint = std::ranges::find(endpoints, name, &Endpoint::name);
    if (endpoint == std::end(endpoints)) fail(Status::NotFound, "the explorer has no endpoint {}", quote(name));
    if (request.method != "POST") return http::error_response(405, "an endpoint of the explorer takes only POST");

    const std::string_view body = request.body;
    const std::string_view line = body.substr(0, body.find('\n'));
    const rest::Call signed_call{state.service, request, std::move(address), std::move(grant)};
    const Call call{state, signed_call, Json::parse(line), body.substr(std::min(line.size() + 1, body.size()))};
    expect(json::view(call.arguments), json::Type::Object, "the first line of the request");
    return {.body = endpoint->answer(call).text()};
}

}  // namespace orrery::explorer
