#pragma once

// Unique keys: the paths whose values no two items of one logical partition may share.

#include <string>
#include <string_view>
#include <vector>

#include "core/partition/key_definition.h"

namespace orrery {

/// One unique-key constraint.
using UniqueKey = std::vector<partition::KeyPath>;

/// Throws Error{BadRequest} for a policy that the service would refuse.
std::vector<UniqueKey> parse_unique_keys(const std::vector<std::vector<std::string>>& constraints);

/// Explains why unique keys could never be violated under this partition key. Returns an empty string if they could.
std::string_view why_unique_keys_are_useless(const partition::KeyDefinition& key);

/// Appends bytes that are the same for two items exactly if their values collide under `constraint`.
void append_unique_values(const UniqueKey& constraint, json::Value item, std::string& out);

/// The value that `item` has for one path of a unique key. A missing value counts as null.
json::Value unique_value(const partition::KeyPath& path, json::Value item);

}  // namespace orrery
