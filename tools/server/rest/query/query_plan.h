#pragma once

// The plan with which a client runs a query on each physical partition and merges the rows itself.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/internal.h"
#include "tools/server/rest/service/container_cache.h"

namespace orrery::rest {

struct PlanOptions {
    /// Whether the rewritten query ends in a comment that holds the original, so that the server recognises it later.
    bool carries_original = false;
    /// Whether the client queries exactly the ranges that a plan names. A query whose rows it cannot merge is then
    /// planned for one range, and marked with a comment so that the server answers it for all ranges.
    bool client_follows_ranges = false;
    /// Whether to treat the query in that way even though another client could merge its rows.
    bool is_beyond_client = false;
};

/// The service's JSON for the plan. Throws Error{BadRequest} if a client could not merge the rows of this route.
Json make_query_plan(const Target& target, const Query& query, const engine::QueryTraits& traits,
                     const Explanation& explanation, const PlanOptions& options);

/// The text of a plan, in which the weights of a hybrid search have decimal points. The Java SDK fails on `2` for
/// `2.0`.
std::string write_query_plan(const Json& plan);

/// The ranges of effective keys that a route reads: sorted, disjoint, and at least one.
std::vector<partition::Range> ranges_of(const Target& target, const Explanation& explanation);

/// Whether an effective key has the length of one with every level.
bool is_full_key(const Target& target, std::string_view effective_key);

/// The query that `sql` was rewritten from, if it carries that; otherwise `sql`.
std::string original_of(std::string_view sql);

/// Whether a plan has marked `sql` to be answered for all ranges, whichever one it is sent to.
bool stands_for_all_ranges(std::string_view sql);

/// Whether `sql` is one of the queries of a hybrid search, other than the one that stands for the original.
bool is_further_part(std::string_view sql);

}  // namespace orrery::rest
