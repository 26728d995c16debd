#pragma once

// When items expire, and the keys of KeySpace::Expiry, by which they are found for purging:
//
//   container number | expiry | effective partition key | id

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::store {

/// Throws Error{BadRequest} unless `ttl` is -1 or a positive 32-bit number. `what` names it in the message.
std::int32_t checked_time_to_live(json::Value ttl, std::string_view what);

/// Throws Error{BadRequest} for a bad `ttl`. In a container without time to live, that is a property like any other.
void check_item_time_to_live(const ContainerDescription& container, json::Value item);

/// When an item that was written at `timestamp` expires. A `ttl` that is not valid counts as none.
Seconds expiry_of(const ContainerDescription& container, json::Value item, Seconds timestamp);

std::string expiry_key(std::string_view item_key, Seconds expiry);

/// The keys of the first `limit` items to have expired by `now`.
std::vector<std::string> find_expired(const StoreSnapshot& snapshot, const ContainerDescription& container, Seconds now,
                                      std::size_t limit);

}  // namespace orrery::store
