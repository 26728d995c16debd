#pragma once

// The service's quotas. They say what an account is allowed rather than what data is valid, so the library does not
// have them, and `Options::has_quotas` can lift them. That of the functions in a query is in scripting/query_rules.h.

#include <chrono>
#include <mutex>

#include "tools/server/rest/request/call.h"

namespace orrery::rest {

/// Throws Error{Forbidden} if there is no room for a new child of `parent`. One whose `id` is taken needs none. Other
/// requests cannot take the room while the lock is held.
[[nodiscard]] std::unique_lock<std::mutex> reserve_room(const Call& call, const engine::Resource& parent,
                                                        ResourceKind kind, std::string_view id);

/// Throws Error{Forbidden} unless there is room for `added` databases and containers. Without an account, all is free.
void check_account_quota(const Options& options, const std::optional<Account>& account, std::size_t added);

/// Each throws Error{BadRequest} for an amount beyond the quota.
void check_throughput_quota(const Options& options, Throughput throughput);
void check_token_lifetime_quota(const Call& call, std::chrono::seconds lifetime);

}  // namespace orrery::rest
