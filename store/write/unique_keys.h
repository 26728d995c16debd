#pragma once

// KeySpace::UniqueKeys is a unique index within each logical partition. Every item has one entry, called its claim, for
// each constraint:
//
//   partition prefix | constraint index | values  ->  the rest of the item's key

#include <string>
#include <string_view>
#include <vector>

#include "orrery/error.h"
#include "store/format/container_description.h"

namespace orrery::store {

/// The key of the claim of `item` under the constraint with the index `constraint`.
std::string claim_key(const ContainerDescription& container, std::size_t constraint, std::string_view item_key,
                      json::Value item);

/// The error for an `item` that has the same values as `holder` under `constraint`.
Error unique_key_conflict(const ContainerDescription& container, const UniqueKey& constraint, json::Value item,
                          json::Value holder);

/// The error for creating an item whose id is taken.
Error id_conflict(const ContainerDescription& container, json::Value item);

/// The partition key of `item`, for a message.
std::string key_text(const partition::KeyDefinition& key, json::Value item);

}  // namespace orrery::store
