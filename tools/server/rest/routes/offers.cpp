// An offer is not stored: it is a view of the throughput of a database or a container.

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "core/partition/system_properties.h"
#include "store/catalog/throughput.h"
#include "tools/server/rest/routes/family.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

using store::Resource;

/// Autoscale goes down to this fraction of its maximum.
constexpr std::int64_t autoscale_span = 10;
constexpr std::int64_t autoscale_step = 1000;
constexpr std::size_t database_rid_size = 4;
constexpr std::size_t offer_rid_size = 3;

std::vector<Resource> list_owners(const StoreSnapshot& snapshot) {
    std::vector<Resource> owners;
    for (const Resource& database : store::list_resources(snapshot, {}, store::ResourceKind::Database)) {
        if (store::throughput_of(database)) owners.push_back(database);
        for (Resource& container : store::list_resources(snapshot, database, store::ResourceKind::Container)) {
            if (!store::shares_throughput(container)) owners.push_back(std::move(container));
        }
    }
    return owners;
}

/// The end of the owner's `_rid`, which counts the resources of the account.
std::string offer_id(const Resource& owner) {
    return to_rid_text(std::string_view(owner.rid).substr(owner.rid.size() - offer_rid_size));
}

Resource find_owner(const StoreSnapshot& snapshot, std::string_view id) {
    for (Resource& owner : list_owners(snapshot)) {
        if (offer_id(owner) == id) return std::move(owner);
    }
    fail(Status::NotFound, "there is no offer {}", quote(id));
}

Json offer_of(const Resource& owner) {
    const auto [units, autoscale] = *store::throughput_of(owner);
    const std::string id = offer_id(owner);
    const Json content =
        Json::object({{"offerThroughput", autoscale ? units / autoscale_span : units},
                      {"offerIsRUPerMinuteThroughputEnabled", false},
                      {"offerAutopilotSettings", autoscale ? Json::object({{"maxThroughput", units}}) : Json()}});
    return Json::object({{"id", id},
                         {"resource", owner.body["_self"]},
                         {"offerResourceId", owner.body["_rid"]},
                         {"offerType", "Invalid"},
                         {"offerVersion", "V2"},
                         {"content", content},
                         {"_rid", id},
                         {"_self", "offers/" + id + '/'},
                         {"_etag", '"' + make_guid(autoscale ? 1 : 0, static_cast<std::uint64_t>(units)) + '"'},
                         {"_ts", owner.body["_ts"]}});
}

std::int64_t read_units(const Json& holder, std::string_view name) {
    const json::Value units = expect(json::view(holder).member(name), json::Type::Number, name);
    if (!units.to_integer()) refuse("{} must be a whole number, not {}", name, json::to_brief_text(units));
    return *units.to_integer();
}

Throughput wanted_throughput(const Call& call, const Json& offer, Throughput current) {
    if (call.flag("x-ms-cosmos-migrate-offer-to-manual-throughput")) return {current.request_units, false};
    if (call.flag("x-ms-cosmos-migrate-offer-to-autopilot")) {
        return {(current.request_units + autoscale_step - 1) / autoscale_step * autoscale_step, true};
    }
    const Json content = offer["content"];
    const Json autoscale = content["offerAutopilotSettings"];
    if (autoscale.type() > Json::Type::Null) return {read_units(autoscale, "maxThroughput"), true};
    return {read_units(content, "offerThroughput"), false};
}

Json replace_offer(const Call& call, std::string_view id, const Json& body, std::string_view if_match) {
    const Resource owner = find_owner(*call.service.latest(), id);
    const Json current = offer_of(owner);
    for (const std::string_view name : {"id", "_rid", "resource", "offerResourceId"}) {
        if (body[name].is_defined() && body[name] != current[name]) refuse("the {} of an offer cannot change", name);
    }
    check_etag(if_match, current["_etag"].as_string());

    const Throughput wanted = wanted_throughput(call, body, *store::throughput_of(owner));
    const store::AccountStore& catalog = call.service.state()->catalog;
    if (owner.rid.size() == database_rid_size) {
        catalog.set_database_throughput(owner, wanted);
    } else {
        catalog.set_container_throughput(owner, wanted);
    }
    return offer_of(store::reload_resource(*call.service.latest(), owner));
}

}  // namespace

std::optional<Throughput> read_throughput(const Call& call) {
    const std::optional<std::int64_t> manual = call.integer_header("x-ms-offer-throughput");
    const Json autoscale = call.json_header("x-ms-cosmos-offer-autopilot-settings");
    if (manual && autoscale.is_defined()) refuse("throughput is either manual or autoscale, and both are given");
    if (autoscale.is_defined()) return Throughput{read_units(autoscale, "maxThroughput"), true};
    return manual ? std::optional(Throughput{*manual, false}) : std::nullopt;
}

http::Response serve_offers(const Call& call) {
    Family family{.list_name = "Offers"};
    family.list = [&] {
        std::vector<Json> offers;
        for (const Resource& owner : list_owners(*call.service.latest())) offers.push_back(offer_of(owner));
        return offers;
    };
    family.read = [&](std::string_view id) { return offer_of(find_owner(*call.service.latest(), id)); };
    family.replace = std::bind_front(replace_offer, std::cref(call));
    return serve_family(call, family);
}

}  // namespace orrery::rest
