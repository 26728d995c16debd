// Browsing and editing items. A browser cannot put every id in a path, so this does not go through the REST API.

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "core/json/checks.h"
#include "core/json/members.h"
#include "core/partition/feed_range.h"
#include "core/partition/system_properties.h"
#include "core/partition/unique_key.h"
#include "core/support/random.h"
#include "tools/cli/output/output.h"
#include "tools/cli/terminal/terminal.h"
#include "tools/server/explorer/api/endpoints.h"
#include "tools/server/explorer/api/rounding.h"

namespace orrery::explorer {
namespace {

constexpr std::size_t max_keys_listed = 2000;
constexpr std::size_t items_in_page = 50;
constexpr std::size_t preview_width = 160;

PartitionKey key_of(const rest::Target& target, json::Value item) {
    return partition::to_json(target.key().key_of(item)).elements();
}

Json without_system_properties(Json item) {
    for (const std::string_view name : system_property_names) item.erase(name);
    return item;
}

Json group_json(const Group& group) {
    return Json::object({{"key", key_json(group.key)}, {"items", group.items}, {"bytes", group.bytes}});
}

/// A line of the members that the id and the key do not show.
std::string preview_of(const rest::Target& target, const Json& item) {
    Json rest = without_system_properties(item);
    rest.erase("id");
    for (const partition::KeyPath& path : target.key().paths()) {
        if (path.names.size() == 1) rest.erase(path.names.front().text);
    }
    const std::string text = rest.text();
    // No character takes more than four bytes, so a character that this cuts in two lies past the width.
    return cli::shortened(cli::sanitized(std::string_view(text).substr(0, 4 * preview_width + 4)), preview_width);
}

/// The ETag alone does not identify a version, because a server in memory gives out the same ones after a restart.
std::string revision_of(std::string_view etag, const std::string& body) {
    return fmt::format("{}{:x}", etag, std::hash<std::string>()(body));
}

/// Changes with every write to the range. It is undefined where the store cannot tell.
Json version_of(const Call& call, const rest::Target& target, const partition::Range& range) {
    std::string versions = call.state.instance;
    for (const partition::PhysicalPartition& each : target.metadata.partitions.overlapping(range)) {
        const std::optional<std::uint64_t> version = engine::items_version(target.container(), each);
        if (!version) return {};
        versions += fmt::format(" {}:{}", each.id, *version);
    }
    return std::to_string(std::hash<std::string>()(versions));
}

ItemResult read_named_item(const Call& call, const rest::Target& target) {
    std::optional<ItemResult> item = target.container().read_item(call.text("id"), call.key(target));
    if (!item) fail(Status::NotFound, "there is no item with the id {} under this key", quote(call.text("id")));
    return std::move(*item);
}

/// The condition for a write to the named item. Fails unless the item is still at the call's `revision`.
std::string etag_of_revision(const Call& call, const rest::Target& target) {
    const ItemResult item = read_named_item(call, target);
    if (revision_of(item.etag, without_system_properties(item.json()).text()) != call.text("revision"))
        fail(Status::PreconditionFailed, "the item has changed since you opened it");
    return item.etag;
}

/// An answer that tells the page which way on it can offer.
Json refusal_for(std::string_view cause, const std::string& message) {
    return Json::object(
        {{"refused", Json::object({{"message", message}, {"status", 400}, {std::string(cause), true}})}});
}

Json item_json(const rest::Target& target, const ItemResult& result) {
    const Json item = result.json();
    const std::string body = without_system_properties(item).text();
    const PartitionKey key = key_of(target, json::view(item));
    const std::string effective_key = partition::to_range(target.key(), key, {}).begin;
    return Json::object({{"id", item["id"]},
                         {"key", key_json(key)},
                         {"text", body},
                         {"etag", result.etag},
                         {"revision", revision_of(result.etag, body)},
                         {"timestamp", item["_ts"]},
                         {"bytes", body.size()},
                         {"partition", std::to_string(target.metadata.partitions.locate(effective_key).id)}});
}

/// The stored item that has the id of `item` or its values under a unique key, other than the one that is `replaced`.
Json find_rival(const rest::Target& target, json::Value item, std::string_view replaced) {
    const std::vector<UniqueKey> constraints = parse_unique_keys(target.container().properties().unique_keys);
    const auto claims_of = [&](json::Value holder) {
        std::vector<std::string> claims{json::to_text(holder.member("id"))};
        for (const UniqueKey& constraint : constraints) append_unique_values(constraint, holder, claims.emplace_back());
        return claims;
    };
    const std::vector<std::string> wanted = claims_of(item);
    Json rival;
    const partition::Range range = partition::to_range(target.key(), key_of(target, item), {});
    engine::scan_items(target.container(), range, [&](const engine::ScannedItem& stored) {
        const std::string_view id = stored.body.member("id").as_string();
        if (id == replaced || std::ranges::equal(claims_of(stored.body), wanted, std::not_equal_to())) return true;
        rival = name_json(target, stored.body);
        return false;
    });
    return rival;
}

}  // namespace

Json list_keys(const Call& call) {
    const rest::Target target = call.target();
    const PartitionKey prefix = call.key(target);
    const std::string sought = call.text("find");
    const std::size_t limit = std::max<std::size_t>(call.number("limit", Tally::first_level_limit, max_keys_listed), 1);

    const partition::Range range = partition::to_range(target.key(), prefix, {});
    const Json version = version_of(call, target, range);

    Ranking ranking(limit);
    Group whole;
    if (prefix.empty() && sought.empty() && limit == Tally::first_level_limit) {
        Tally tally = sum(target, call.state.census.take(target));
        ranking = std::move(tally.levels.front());
        whole = {.items = tally.items, .bytes = tally.bytes};
    } else {
        const std::size_t depth = std::min(prefix.size() + 1, target.key().levels());
        for_each_group(target, range, depth, [&](const Group& group) {
            whole.items += group.items;
            whole.bytes += group.bytes;
            if (sought.empty() || boost::icontains(group.key.back().text(), sought)) ranking.add(group);
        });
    }
    return Json::object({{"items", whole.items},
                         {"bytes", whole.bytes},
                         {"version", version},
                         {"count", ranking.count()},
                         {"largest", cli::json_array(ranking.largest(), group_json)}});
}

Json list_items(const Call& call) {
    const rest::Target target = call.target();
    const partition::Range range = partition::to_range(target.key(), call.key(target), {});
    const QueryOptions options{.range = {partition::to_hex(range.begin), partition::to_hex(range.end)},
                               .page_size = items_in_page,
                               .continuation = call.text("continuation"),
                               .time_limit = call.state.service.options.query_time_limit};
    const std::string sought = call.text("find");
    Rows rows = sought.empty() ? target.container().query("SELECT * FROM c", {}, options)
                               : target.container().query("SELECT * FROM c WHERE CONTAINS(c.id, @part, true)",
                                                          {{"@part", sought}}, options);
    std::vector<Json> items;
    for (const Json& item : rows)
        items.push_back(with_member(name_json(target, json::view(item)), "preview", preview_of(target, item)));
    return Json::object({{"items", Json::array(items)}, {"continuation", unless_empty(rows.continuation())}});
}

Json open_item(const Call& call) {
    const rest::Target target = call.target();
    return item_json(target, read_named_item(call, target));
}

/// A new item with the values of a key prefix, and an empty string at each further level.
Json blank_item(const Call& call) {
    const rest::Target target = call.target();
    const PartitionKey prefix = call.key(target);
    Json item = Json::object({{"id", make_guid(support::random_bits(), support::random_bits())}});
    for (std::size_t level = 0; level < target.key().levels() && !target.key().is_system_key(); ++level) {
        const auto& names = target.key().paths()[level].names;
        const bool is_given = level < prefix.size();
        if (is_given ? prefix[level].type() == Json::Type::Object : json::view(item).at_path(names).is_defined())
            continue;
        std::string pointer;
        for (const json::PropertyName& name : names) {
            pointer += '/';
            for (const char c : name.text) pointer += c == '~' ? "~0" : c == '/' ? "~1" : std::string(1, c);
        }
        item.set_at(pointer, is_given ? prefix[level] : Json(""));
    }
    return Json::object({{"text", item.text()}});
}

/// Creates the item in the payload, or with an `id` replaces that item. A number is rounded only with `mayRound`.
Json save_item(const Call& call) {
    const rest::Target target = call.target();
    const std::string id = call.text("id");
    const auto refuse_other = [](std::string_view part) {
        return refusal_for("isOtherItem", fmt::format("with another {} this is another item. Saving it as a new one "
                                                      "keeps the original",
                                                      part));
    };
    try {
        const Json item = Json::parse(call.payload);
        const json::Value given_id = json::view(item).member("id");
        if (!id.empty() && given_id.is_string() && given_id.as_string() != id) return refuse_other("id");
        if (const auto number = find_rounded_number(call.payload); number && !call.flag("mayRound")) {
            return refusal_for(
                "wouldRound",
                fmt::format("the number {} would be stored as {}. In quotes it keeps its digits",
                            cli::shortened(std::string(*number), preview_width), Json::parse(*number).text()));
        }
        if (id.empty())
            return Json::object({{"saved", item_json(target, target.container().create_item(call.payload))}});
        const BatchOperation operation{.kind = BatchOperation::Kind::Replace,
                                       .id = id,
                                       .item = std::string(call.payload),
                                       .if_match = etag_of_revision(call, target)};
        ItemResult result;
        target.container().transact(
            call.key(target), [&](PartitionTransaction& transaction) { result = transaction.execute(operation); });
        return Json::object({{"saved", item_json(target, result)}});
    } catch (const Error& error) {
        if (error.substatus() == partition::key_mismatch_substatus) return refuse_other("partition key");
        Json refusal = error_json(error);
        refusal.set("status", static_cast<int>(error.status()));
        if (error.status() == Status::Conflict) {
            const Json item = Json::parse(call.payload);
            refusal.set("rival", find_rival(target, json::view(item), id));
        }
        return Json::object({{"refused", refusal}});
    }
}

Json delete_item(const Call& call) {
    const rest::Target target = call.target();
    target.container().delete_item(call.text("id"), call.key(target), {.if_match = etag_of_revision(call, target)});
    return Json::object();
}

}  // namespace orrery::explorer
