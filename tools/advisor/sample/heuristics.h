#pragma once

// Guesses, from names and a few items, which properties a person would consider for a key.

#include <optional>
#include <span>
#include <vector>

#include "tools/advisor/sample/sample.h"

namespace orrery::advisor {

/// The path that a key definition would give for `names`; nothing if no key can name that property.
std::optional<partition::KeyPath> to_key_path(std::span<const json::PropertyName> names);

Property::Kind kind_of(const partition::KeyPath& path, std::span<const Json> items);

/// At most `limit` identifiers and labels that nearly all of `items` have, the likeliest first.
std::vector<partition::KeyPath> likely_key_paths(std::span<const Json> items, std::size_t limit);

/// Whether the name is one such as "status", whose value an application changes.
bool sounds_changeable(const partition::KeyPath& path);

}  // namespace orrery::advisor
