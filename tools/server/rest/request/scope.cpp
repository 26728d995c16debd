#include "tools/server/rest/request/scope.h"

#include <algorithm>

#include "core/json/checks.h"
#include "core/partition/feed_range.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {
namespace {

constexpr std::string_view key_header = "x-ms-documentdb-partitionkey";
constexpr std::string_view range_id_header = "x-ms-documentdb-partitionkeyrangeid";

// The service's substatuses for Gone.
constexpr int container_recreated = 1000;
constexpr int range_split = 1002;
// Its substatus for NotFound.
constexpr int read_session_not_available = 1002;

[[noreturn]] void refuse_key_length(const Target& target, const PartitionKey& key,
                                    std::string hint = "write {} for a value that the item lacks") {
    throw Error(Status::BadRequest,
                fmt::format("the partition key must have a value for each of {}, and the request gives {}",
                            target.key().to_json()["paths"].text(), Json::array(key).text()),
                {.substatus = partition::key_mismatch_substatus, .hint = std::move(hint)});
}

/// The header is `id`, or `containerRid,id`.
partition::Range read_physical_range(const Call& call, const Target& target, Scope::RangeId meaning) {
    std::string_view id = call.header(range_id_header);
    if (id.empty() || meaning == Scope::RangeId::AllRanges) return {};
    if (const std::size_t comma = id.find(','); comma != id.npos) {
        if (id.substr(0, comma) != target.cached->rid_text) {
            throw Error(Status::Gone,
                        "the partition key range is of another container, or of an earlier one of this name",
                        {.substatus = container_recreated});
        }
        id.remove_prefix(comma + 1);
    }
    const std::optional<std::int64_t> number = parse_integer(id);
    if (!number || !std::in_range<partition::PartitionId>(*number)) {
        refuse("{} must be the id of a partition key range, not {}", range_id_header, quote(id));
    }
    const partition::PartitionMap& map = target.metadata.partitions;
    if (const auto* partition = map.find(static_cast<partition::PartitionId>(*number))) return partition->range;

    const auto is_child = [&](const partition::PhysicalPartition& each) {
        return std::ranges::count(each.parents, *number) > 0;
    };
    const auto all = map.partitions();
    const auto first = std::ranges::find_if(all, is_child);
    if (first == all.end() || meaning == Scope::RangeId::UntilItSplits) {
        throw Error(
            Status::Gone,
            fmt::format("the partition key range {} {}", id, first == all.end() ? "does not exist" : "has split"),
            {.substatus = range_split, .hint = "read the container's ranges again"});
    }
    return {first->range.begin, std::prev(std::find_if_not(first, all.end(), is_child))->range.end};
}

partition::Range read_bounds(const Call& call) {
    partition::Range bounds{.begin = partition::from_hex(call.header("x-ms-start-epk"))};
    if (const auto end = call.request.headers.find("x-ms-end-epk")) bounds.end = partition::from_hex(*end);
    if (bounds.begin > bounds.end) refuse("x-ms-end-epk cannot come before x-ms-start-epk");
    return bounds;
}

/// A token for a partition that has split stands for its children, which go on from its count.
bool is_ahead_in(const Target& target, SessionToken token, const partition::Range& keys) {
    const auto is_behind = [&](const partition::PhysicalPartition& each) {
        return engine::is_ahead_of(target.container(), each, token.lsn);
    };
    const partition::PartitionMap& map = target.metadata.partitions;
    if (const auto* named = map.find(token.range_id))
        return !named->range.intersection(keys).empty() && is_behind(*named);
    return std::ranges::any_of(map.overlapping(keys), [&](const partition::PhysicalPartition& each) {
        return std::ranges::count(each.parents, token.range_id) > 0 && is_behind(each);
    });
}

/// Every partition in `keys` is known to have `reached` that number.
void require_session_in(const Call& call, const Target& target, const partition::Range& keys,
                        std::uint64_t reached = 0) {
    for (const SessionToken token : parse_session_tokens(call.header(session_token_header))) {
        if (token.lsn <= reached || !is_ahead_in(target, token, keys)) continue;
        const std::string_view level = call.header(consistency_header);
        if ((level.empty() ? call.service.options.consistency : parse_consistency(level)) != Consistency::Session)
            return;
        throw Error(Status::NotFound, "The read session is not available for the input session token.",
                    {.substatus = read_session_not_available,
                     .hint = "the token is ahead of the partition, as after a server in memory has been restarted"});
    }
}

std::string effective_key_of(const Target& target, const PartitionKey& key) {
    return partition::effective_key(target.key().version(), target.key().prefix(key));
}

/// Returns the number in the token.
std::uint64_t add_session_at(http::Response& response, const Target& target, std::string_view effective_key,
                             std::uint64_t own_lsn = 0) {
    const partition::PhysicalPartition& partition = target.metadata.partitions.locate(effective_key);
    const std::string id = std::to_string(partition.id);
    const std::uint64_t number = own_lsn != 0 ? own_lsn : engine::last_lsn(target.container(), partition);
    const std::string lsn = std::to_string(number);
    response.headers.add(session_token_header, fmt::format("{}:-1#{}", id, lsn));
    response.headers.add("lsn", lsn);
    response.headers.add(range_id_header, id);
    response.headers.add("x-ms-content-path", target.cached->rid_text);
    response.headers.add("x-ms-alt-content-path", target.cached->encoded_link);
    return number;
}

}  // namespace

PartitionKey or_no_key(const Target& target, PartitionKey key) {
    if (key.empty() && target.key().is_system_key()) key.push_back(Json::object({}));
    return key;
}

PartitionKey read_key(const Target& target, const Json& values) {
    expect(json::view(values), json::Type::Array, "the partition key");
    PartitionKey key = values.elements();
    if (key.size() > target.key().levels()) refuse_key_length(target, key);
    return or_no_key(target, std::move(key));
}

PartitionKey read_key(const Call& call, const Target& target) {
    const Json values = call.json_header(key_header);
    if (values.is_defined()) return read_key(target, values);
    return call.predates_system_key() ? or_no_key(target, {}) : PartitionKey();
}

PartitionKey key_of_item(const Target& target, std::string_view item) {
    const Json parsed = Json::parse(item);
    return partition::to_json(target.key().key_of(json::view(parsed))).elements();
}

void require_full_key(const Target& target, const PartitionKey& key) {
    if (key.size() != target.key().levels()) refuse_key_length(target, key);
}

Scope Scope::of(const Call& call, const Target& target, RangeId meaning) {
    partition::Range range = read_physical_range(call, target, meaning).intersection(read_bounds(call));
    range.end = std::max(range.begin, range.end);
    const auto partitions = target.metadata.partitions.overlapping(range);

    Scope scope{.key = read_key(call, target), .range = {partition::to_hex(range.begin), partition::to_hex(range.end)}};
    const bool has_bounds = !call.header("x-ms-end-epk").empty();
    if (!scope.key.empty() && scope.key.size() < target.key().levels() && !has_bounds) {
        refuse_key_length(
            target, scope.key,
            "the service takes no prefix here: put it in the query's filter, or give its range of hashes");
    }
    scope.keys = partition::to_range(target.key(), scope.key, scope.range);
    scope.is_sub_range =
        partitions.empty() || partitions.front().range.begin < range.begin || range.end < partitions.back().range.end;
    scope.is_given = !scope.key.empty() || !call.header(range_id_header).empty() || has_bounds;
    if (call.is("GET") || call.is_query()) require_session_in(call, target, scope.keys);
    return scope;
}

void require_cross_partition(const Call& call) {
    if (call.flag(cross_partition_header)) return;
    refuse(
        "Cross partition query is required but disabled. Set {} to true, give a partition key, or fix one in the "
        "filter",
        cross_partition_header);
}

void add_read_session(const Call& call, http::Response& response, const Target& target, const PartitionKey& key) {
    const std::string effective_key = effective_key_of(target, key);
    const std::uint64_t reached = add_session_at(response, target, effective_key);
    if (!call.header(session_token_header).empty())
        require_session_in(call, target, {effective_key, effective_key + '\0'}, reached);
}

void add_session(http::Response& response, const Target& target, const Scope& scope) {
    add_session_at(response, target, scope.keys.empty() ? "" : scope.keys.begin);
}

void add_session(http::Response& response, const Target& target, const PartitionKey& key, std::uint64_t own_lsn) {
    // The partitions are read again. After a split during a write, its number under the parent's id would be ahead of
    // the other child.
    add_session_at(response, {target.cached, engine::read_metadata(target.container())}, effective_key_of(target, key),
                   own_lsn);
}

}  // namespace orrery::rest
