// Databases and their containers.

#include "core/json/checks.h"
#include "core/json/members.h"
#include "core/partition/system_properties.h"
#include "core/partition/throughput.h"
#include "tools/server/rest/request/definition.h"
#include "tools/server/rest/request/quotas.h"
#include "tools/server/rest/request/scope.h"
#include "tools/server/rest/routes/resource_feed.h"
#include "tools/server/rest/routes/routes.h"

namespace orrery::rest {
namespace {

/// How many of its largest logical partitions the statistics of a physical partition list.
constexpr std::size_t keys_in_statistics = 3;

/// A feed that can only list and read. The caller adds the writes, which go through the public API and its rules.
ResourceFeed read_only_feed(std::string_view list_name, const engine::Resource& parent, ResourceKind kind) {
    ResourceFeed feed = stored_feed(list_name, parent, kind, {});
    return {.list_name = list_name, .parent_rid = feed.parent_rid, .list = feed.list, .read = feed.read};
}

std::uint64_t kilobytes_of(std::uint64_t bytes) {
    return (bytes + 1023) / 1024;
}

Json partition_statistics(const Target& target) {
    std::vector<Json> ranges;
    for (const partition::PhysicalPartition& each : target.metadata.partitions.partitions()) {
        const FeedRange range{partition::to_hex(each.range.begin), partition::to_hex(each.range.end)};
        const engine::RangeStatistics found = engine::read_statistics(target.container(), range, keys_in_statistics);
        std::vector<Json> keys;
        for (const auto& [key, bytes] : found.largest)
            keys.push_back(Json::object({{"partitionKey", key}, {"sizeInKB", kilobytes_of(bytes)}}));
        ranges.push_back(Json::object({{"id", std::to_string(each.id)},
                                       {"sizeInKB", kilobytes_of(found.usage.bytes)},
                                       {"documentCount", found.usage.items},
                                       {"partitionKeys", Json::array(keys)}}));
    }
    return Json::array(ranges);
}

void add_usage(http::Response& response, const Target& target) {
    const Usage usage = target.container().usage();
    const std::uint64_t kilobytes = kilobytes_of(usage.bytes);
    response.headers.add("x-ms-resource-usage", fmt::format("documentsCount={0};documentsSize={1};collectionSize={1}",
                                                            usage.items, kilobytes));
    response.headers.add("x-ms-resource-quota", "documentsCount=-1;documentsSize=-1;collectionSize=-1");
    response.headers.add("x-ms-documentdb-collection-index-transformation-progress", "100");
}

}  // namespace

http::Response serve_databases(const Call& call) {
    const Account& account = call.service.account;
    ResourceFeed feed = read_only_feed("Databases", engine::Resource(account), ResourceKind::Database);
    feed.create = [&](const Json& body) {
        const json::Value id = expect(json::view(body).member("id"), json::Type::String, "the id of a database");
        const std::optional<Throughput> throughput = read_throughput(call);
        const engine::Resource root(account);
        const auto room = reserve_room(call, root, ResourceKind::Database, id.as_string());
        const Database created = account.create_database(id.as_string(), throughput);
        const engine::Resource database = root.child(ResourceKind::Database, created.id());
        keep_auto_upgrade_policy(call, database);
        return database.body();
    };
    feed.erase = [&](std::string_view name, std::string_view if_match) {
        const Json database = feed.read(name);
        check_etag(if_match, database["_etag"].as_string());
        account.drop_database(database["id"].as_string());
        call.service.containers.clear();
    };
    return serve_resources(call, feed);
}

http::Response serve_containers(const Call& call) {
    const engine::Resource database = addressed_database(call);
    ResourceFeed feed = read_only_feed("DocumentCollections", database, ResourceKind::Container);
    feed.read = [&call, read = feed.read](std::string_view name) { return as_seen_by(call, read(name)); };
    feed.list = [&call, list = feed.list](std::string_view after, std::size_t limit) {
        std::vector<Json> definitions = list(after, limit);
        for (Json& definition : definitions) definition = as_seen_by(call, definition);
        return definitions;
    };
    feed.create = [&](const Json& body) {
        const ContainerProperties properties = read_definition(call, body, call.service.options.container_settings);
        const std::optional<Throughput> throughput = read_throughput(call);
        if (asks_for_no_key(call, body) && throughput && throughput->request_units > max_units_per_partition) {
            refuse("a container of more than {} RU/s should have a partition key", max_units_per_partition);
        }
        check_key_kind(call, body);
        const auto room = reserve_room(call, database, ResourceKind::Container, properties.id);
        const engine::Resource container(database.as_database().create_container(properties, {throughput}));
        keep_auto_upgrade_policy(call, container);
        return as_seen_by(call, container.body());
    };
    return serve_resources(call, feed);
}

http::Response serve_container(const Call& call, const Target& target) {
    const Json& definition = target.metadata.definition;
    const bool wants_usage = call.is("GET") && call.flag("x-ms-documentdb-populatequotainfo");
    const bool wants_statistics = call.is("GET") && call.flag("x-ms-documentdb-populatepartitionstatistics");
    if (!call.is("GET") || wants_usage || wants_statistics)
        call.grant.require_container(call.is("GET") ? Use::Read : Use::Write);

    ResourceFeed feed;
    feed.read = [&](std::string_view) {
        const Json seen = as_seen_by(call, definition);
        return wants_statistics ? with_member(seen, "statistics", partition_statistics(target)) : seen;
    };
    feed.replace = [&](std::string_view, const Json& body, std::string_view if_match) {
        target.container().replace(read_replacement(call, body, definition), if_match);
        return as_seen_by(call, target.container().properties().definition);
    };
    feed.erase = [&](std::string_view, std::string_view if_match) {
        check_etag(if_match, definition["_etag"].as_string());
        addressed_database(call).as_database().drop_container(target.container().id());
        call.service.containers.clear();
    };
    http::Response response = serve_resources(call, feed);
    if (wants_usage) add_usage(response, target);
    return response;
}

http::Response serve_conflicts(const Call& call, const Target& target) {
    call.grant.require_container(call.is("DELETE") ? Use::Write : Use::Read);
    if (call.is_query() && !Scope::of(call, target).is_given) require_cross_partition(call);
    const auto find = [](std::string_view name) -> Json {
        fail(Status::NotFound, "there is no conflict {}: with one write region, none arises", quote(name));
    };
    return serve_resources(call, {.list_name = "Conflicts",
                                  .parent_rid = target.cached->rid_text,
                                  .list = [](std::string_view, std::size_t) { return std::vector<Json>(); },
                                  .read = find,
                                  .erase = [&](std::string_view name, std::string_view) { find(name); }});
}

http::Response serve_encryption_keys(const Call& call) {
    const auto admit = [](const Json& body) {
        expect(json::view(body).member("wrappedDataEncryptionKey"), json::Type::String, "wrappedDataEncryptionKey");
        return body;
    };
    ResourceFeed feed =
        stored_feed("ClientEncryptionKeys", addressed_database(call), ResourceKind::ClientEncryptionKey, admit);
    feed.erase = nullptr;  // Deleting a key would make the items that it encrypted unreadable.
    return serve_resources(call, feed);
}

}  // namespace orrery::rest
