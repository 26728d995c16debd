#pragma once

// The part of a container that a request's headers confine it to.

#include <cstdint>

#include "tools/server/rest/request/call.h"

namespace orrery::rest {

inline constexpr std::string_view cross_partition_header = "x-ms-documentdb-query-enablecrosspartition";

/// In a container without a partition key, turns an empty key into that of the items that have none.
PartitionKey or_no_key(const Target& target, PartitionKey key);
/// A key or key prefix as the service writes it. Throws Error{BadRequest} if it is no array, or has too many values.
PartitionKey read_key(const Target& target, const Json& values);
/// The key in the partition key header; empty if there is no such header. A client that predates the system key sends
/// none to a container that has it, and is confined to the items without a key.
PartitionKey read_key(const Call& call, const Target& target);
/// The key that an item, given as JSON text, has.
PartitionKey key_of_item(const Target& target, std::string_view item);
/// Throws Error{BadRequest}, with the service's substatus, unless `key` has every level.
void require_full_key(const Target& target, const PartitionKey& key);

/// The intersection of the partition key, the range id and the hash bounds in the headers.
struct Scope {
    /// What a physical partition's id selects. `UntilItSplits` selects that partition, and is an error after a split.
    /// `AlsoItsChildren` selects it or the partitions that it split into. `AllRanges` selects the whole container.
    enum class RangeId : std::uint8_t { UntilItSplits, AlsoItsChildren, AllRanges };

    /// Throws Error{Gone} if the request names a physical partition that is gone, or a container that was recreated.
    /// Throws Error{BadRequest} for a key prefix without hash bounds.
    /// For a query or a feed, throws Error{NotFound} if the session token is ahead of a partition in scope.
    static Scope of(const Call& call, const Target& target, RangeId meaning = RangeId::UntilItSplits);

    PartitionKey key{};
    FeedRange range{};        ///< From the range id and the hash bounds.
    partition::Range keys{};  ///< What lies both under `key` and in `range`.
    /// Whether the hash bounds select only part of a physical partition, as they do for a key prefix.
    bool is_sub_range = false;
    bool is_given = false;  ///< Whether there is any such header.
};

/// Throws Error{BadRequest} unless the request allows its query to cross partitions.
void require_cross_partition(const Call& call);

/// Adds the session token of the physical partition in which `scope` or `key` starts, and the container's paths, under
/// which a client stores the token. After a write, the token includes that write.
void add_session(http::Response& response, const Target& target, const Scope& scope);
/// `own_lsn` is that of the request's write, or 0 for the partition's latest.
void add_session(http::Response& response, const Target& target, const PartitionKey& key, std::uint64_t own_lsn = 0);
/// The same for a point read. Throws Error{NotFound}, with the service's substatus, if the request's own token is
/// ahead.
void add_read_session(const Call& call, http::Response& response, const Target& target, const PartitionKey& key);

}  // namespace orrery::rest
