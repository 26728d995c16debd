#pragma once

// What the REST API does with a logical partition, and the public API does not offer. Each key must have every level.

#include <optional>
#include <string>
#include <string_view>

#include "orrery/container.h"

namespace orrery::engine {

/// The id of the item under `key` that has this `_rid`; nothing if there is none, or if `rid_text` is no item's.
std::optional<std::string> find_id_by_rid(const Container& container, const PartitionKey& key,
                                          std::string_view rid_text);

/// Deletes every item under `key` in one transaction, and returns the request charge.
double delete_partition(const Container& container, const PartitionKey& key);

}  // namespace orrery::engine
