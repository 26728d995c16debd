#include "tools/server/rest/request/definition.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/json/members.h"

namespace orrery::rest {
namespace {

using json::Value;

/// Whether two entries of a policy have one path and differ in a setting. An SDK may write out a default that was left
/// out, or spell a choice in another letter case.
bool changes(Value before, Value after) {
    if (!after.is_object() || json::own(before.member("path")) != json::own(after.member("path"))) return false;
    return std::ranges::any_of(json::own(before).members(), [&](const auto& member) {
        const Value given = after.member(member.first);
        const Value kept = json::view(member.second);
        if (given.is_string() && kept.is_string())
            return !http::equal_ignoring_case(given.as_string(), kept.as_string());
        return given.type() > json::Type::Null && kept.type() > json::Type::Null && json::own(given) != member.second;
    });
}

Json without_index_kinds(const Json& definition) {
    const Json policy = definition["indexingPolicy"];
    if (json::view(policy).member("includedPaths").size() == 0) return definition;
    std::vector<Json> paths = policy["includedPaths"].elements();
    for (Json& path : paths) path = with_member(path, "indexes", {});
    return with_member(definition, "indexingPolicy", with_member(policy, "includedPaths", Json::array(paths)));
}

}  // namespace

bool asks_for_no_key(const Call& call, const Json& body) {
    const Json key = body["partitionKey"];
    return call.predates_system_key() && (key.type() <= Json::Type::Null || key["paths"] == Json::array({}));
}

ContainerProperties read_definition(const Call& call, Json body, const Json& settings) {
    body = with_member(body, "statistics", {});  // A client may send back what it has read.
    if (!body[own_settings].is_defined()) body = with_member(body, own_settings, settings);
    if (asks_for_no_key(call, body)) body = ContainerProperties{.definition = body}.without_partition_key().definition;
    return ContainerProperties::from_json(body);
}

ContainerProperties read_replacement(const Call& call, const Json& body, const Json& current) {
    const auto refuse_change = [&](std::string_view policy, std::string_view list, std::string_view title) {
        for (const Value before : json::view(current).member(policy).member(list).elements()) {
            for (const Value after : json::view(body).member(policy).member(list).elements()) {
                if (!changes(before, after)) continue;
                refuse(
                    "Paths in existing {} policy cannot be modified in Collection Replace. Remove {} from {}, and "
                    "then add it again",
                    title, json::to_brief_text(before.member("path")), list);
            }
        }
    };
    refuse_change("vectorEmbeddingPolicy", "vectorEmbeddings", "embedding");
    refuse_change("indexingPolicy", "vectorIndexes", "vector indexing");
    return read_definition(call, body, current[own_settings]);
}

Json as_seen_by(const Call& call, const Json& definition) {
    if (!call.predates_system_key()) return without_index_kinds(definition);
    const bool hides_key =
        partition::KeyDefinition::from_json(json::view(definition).member("partitionKey")).is_system_key();
    return hides_key ? with_member(definition, "partitionKey", {}) : definition;
}

/// Hierarchical keys came with the version of the API that followed 2018-12-31.
void check_key_kind(const Call& call, const Json& body) {
    const std::string_view version = call.header("x-ms-version");
    const json::Value key = json::view(body).member("partitionKey");
    if (version.empty() || version > "2018-12-31" || asks_for_no_key(call, body)) return;
    if (partition::to_string(partition::KeyDefinition::from_json(key).kind()) == std::string_view("MultiHash"))
        refuse("a partition key of the kind MultiHash needs an x-ms-version of 2020-07-15, not {}", version);
}

}  // namespace orrery::rest
