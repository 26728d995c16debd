#pragma once

// The forms in which keys, items and errors go to the page.

#include <string_view>

#include "tools/server/rest/service/container_cache.h"

namespace orrery::explorer {

/// The JSON text of each value of a key.
Json key_json(const PartitionKey& key);
/// The id and the key of an item.
Json name_json(const rest::Target& target, json::Value item);
/// A string, or undefined if it is empty.
Json unless_empty(std::string_view text);

/// The message and the hint, and for a query the place of the fault, in bytes.
Json error_json(const Error& error);

}  // namespace orrery::explorer
