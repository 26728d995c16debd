// An offer is not stored: it is a view of the throughput of a database or a container.

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/resource_id.h"
#include "core/partition/system_properties.h"
#include "core/support/bytes.h"
#include "tools/server/rest/protocol/text.h"
#include "tools/server/rest/request/quotas.h"
#include "tools/server/rest/routes/resource_feed.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

using engine::Resource;

/// Autoscale can go down to its maximum throughput divided by this.
constexpr std::int64_t autoscale_span = 10;
constexpr std::int64_t autoscale_step = 1000;
constexpr std::size_t database_rid_size = 4;
constexpr std::size_t offer_rid_size = 3;
constexpr std::string_view autoscale_header = "x-ms-cosmos-offer-autopilot-settings";

/// An offer's id is the last bytes of its owner's `_rid`, which hold a number that is unique in the account.
std::string offer_id(std::string_view owner_rid) {
    return to_rid_text(owner_rid.substr(owner_rid.size() - offer_rid_size));
}

/// Returns 0 for what is not an offer's id.
std::uint32_t offer_number(std::string_view id) {
    const std::optional<std::string> rid = from_rid_text(id);
    return rid && rid->size() == offer_rid_size ? bytes::load_ordered<std::uint32_t>(('\0' + *rid).data()) : 0;
}

Resource find_owner(const Account& account, std::string_view id) {
    if (const std::uint32_t number = offer_number(id); number > 0) {
        std::vector<Resource> owners = Resource::with_throughput(account, number - 1, 1);
        if (!owners.empty() && offer_id(owners.front().rid()) == id) return std::move(owners.front());
    }
    fail(Status::NotFound, "there is no offer {}", quote(id));
}

/// SDKs find an offer by a query for its owner's `_rid`, or for its `_self`, which ends in the `_rid`.
std::optional<std::string> sought_offer(const ResourceQuery& query) {
    std::optional<std::string> owner = query.required_text("offerResourceId");
    if (!owner) owner = query.required_text("resource");
    const std::vector<std::string_view> steps = owner ? split(*owner, '/') : std::vector<std::string_view>();
    const std::optional<std::string> rid = steps.empty() ? std::nullopt : from_rid_text(steps.back());
    return rid && rid->size() >= offer_rid_size ? std::optional(offer_id(*rid)) : std::nullopt;
}

std::int64_t read_units(const Json& holder, std::string_view name) {
    const json::Value units = expect(json::view(holder).member(name), json::Type::Number, name);
    if (!units.to_integer()) refuse("{} must be a whole number, not {}", name, json::to_brief_text(units));
    return *units.to_integer();
}

std::uint64_t increment_percent(const Json& policy) {
    const std::int64_t percent = read_units(policy["throughputPolicy"], "incrementPercent");
    if (percent < 0) refuse("incrementPercent cannot be negative, and it is {}", percent);
    return static_cast<std::uint64_t>(percent);
}

/// Returns undefined if the autoscale settings have no policy.
Json read_upgrade_policy(const Json& settings) {
    constexpr std::string_view name = "autoUpgradePolicy";
    const json::Value policy = expect_optional(json::view(settings).member(name), json::Type::Object, name);
    if (!expect_optional(policy.member("throughputPolicy"), json::Type::Object, "throughputPolicy").is_defined())
        return {};
    return Json::object(
        {{"throughputPolicy", Json::object({{"incrementPercent", increment_percent(settings[name])}})}});
}

Json offer_of(const Resource& owner) {
    const auto [units, autoscale] = *owner.throughput();
    const std::string id = offer_id(owner.rid());
    const Json policy = owner.auto_upgrade_policy();
    const Json settings = Json::object({{"maxThroughput", units}, {"autoUpgradePolicy", policy}});
    const std::uint64_t mode = !autoscale ? 0 : policy.is_defined() ? 2 + increment_percent(policy) : 1;
    const Json content = Json::object({{"offerThroughput", autoscale ? units / autoscale_span : units},
                                       {"offerIsRUPerMinuteThroughputEnabled", false},
                                       {"offerAutopilotSettings", autoscale ? settings : Json()}});
    return Json::object({{"id", id},
                         {"resource", owner.body()["_self"]},
                         {"offerResourceId", owner.body()["_rid"]},
                         {"offerType", "Invalid"},
                         {"offerVersion", "V2"},
                         {"content", content},
                         {"_rid", id},
                         {"_self", "offers/" + id + '/'},
                         {"_etag", '"' + make_guid(mode, static_cast<std::uint64_t>(units)) + '"'},
                         {"_ts", owner.body()["_ts"]}});
}

Throughput wanted_throughput(const Call& call, const Json& offer, const Resource& owner) {
    const Throughput current = *owner.throughput();
    if (call.flag("x-ms-cosmos-migrate-offer-to-manual-throughput")) return {current.request_units, false};
    if (call.flag("x-ms-cosmos-migrate-offer-to-autopilot")) {
        const std::int64_t rounded = (current.request_units + autoscale_step - 1) / autoscale_step * autoscale_step;
        return {std::max(rounded, owner.minimum_throughput(true)), true};
    }
    const Json content = offer["content"];
    const Json autoscale = content["offerAutopilotSettings"];
    if (autoscale.type() > Json::Type::Null) return {read_units(autoscale, "maxThroughput"), true};
    return {read_units(content, "offerThroughput"), false};
}

Json replace_offer(const Call& call, std::string_view id, const Json& body, std::string_view if_match) {
    const Resource owner = find_owner(call.service.account, id);
    const Json current = offer_of(owner);
    for (const std::string_view name : {"id", "_rid", "resource", "offerResourceId"}) {
        if (body[name].is_defined() && body[name] != current[name]) refuse("the {} of an offer cannot change", name);
    }
    check_etag(if_match, current["_etag"].as_string());

    const Throughput wanted = wanted_throughput(call, body, owner);
    const Json policy = wanted.autoscale ? read_upgrade_policy(body["content"]["offerAutopilotSettings"]) : Json();
    if (wanted.request_units > owner.throughput()->request_units) check_throughput_quota(call.service.options, wanted);
    if (owner.rid().size() == database_rid_size) {
        owner.as_database().set_throughput(wanted);
    } else {
        owner.as_container().set_throughput(wanted);
    }
    if (policy.is_defined() || owner.auto_upgrade_policy().is_defined()) owner.set_auto_upgrade_policy(policy);
    return offer_of(find_owner(call.service.account, id));
}

}  // namespace

std::optional<Throughput> read_throughput(const Call& call) {
    const std::optional<std::int64_t> manual = call.integer_header("x-ms-offer-throughput");
    const Json autoscale = call.json_header(autoscale_header);
    if (manual && autoscale.is_defined()) refuse("throughput is either manual or autoscale, and both are given");
    if (!manual && !autoscale.is_defined()) return std::nullopt;
    read_upgrade_policy(autoscale);
    const Throughput throughput{manual ? *manual : read_units(autoscale, "maxThroughput"), !manual};
    check_throughput_quota(call.service.options, throughput);
    return throughput;
}

void keep_auto_upgrade_policy(const Call& call, const Resource& created) {
    const Json policy = read_upgrade_policy(call.json_header(autoscale_header));
    if (policy.is_defined()) created.set_auto_upgrade_policy(policy);
}

http::Response serve_offers(const Call& call) {
    ResourceFeed feed{.list_name = "Offers"};
    feed.sought_name = sought_offer;
    feed.list = [&](std::string_view after, std::size_t limit) {
        std::vector<Json> offers;
        for (const Resource& owner : Resource::with_throughput(call.service.account, offer_number(after), limit)) {
            offers.push_back(offer_of(owner));
        }
        return offers;
    };
    feed.read = [&](std::string_view id) { return offer_of(find_owner(call.service.account, id)); };
    feed.replace = std::bind_front(replace_offer, std::cref(call));
    http::Response response = serve_resources(call, feed);
    if (const std::string_view id = call.address.last_name(); !id.empty() && response.status < 400) {
        const Resource owner = find_owner(call.service.account, id);
        const std::int64_t least = owner.minimum_throughput(owner.throughput()->autoscale);
        response.headers.add("x-ms-cosmos-min-throughput", std::to_string(least));
    }
    return response;
}

}  // namespace orrery::rest
