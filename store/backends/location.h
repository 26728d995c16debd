#pragma once

// Chooses the backend from an account's location, which is a folder or the URI of a MongoDB cluster.

#include <memory>
#include <string>
#include <string_view>

#include "orrery/item_store.h"

namespace orrery::store {

/// Unless `create` is set, a location that holds no account is an Error{NotFound}.
std::shared_ptr<ItemStore> open_store(const std::string& location, bool create);

/// Replaces each MongoDB URI in `text` that has a user or options, well formed or not, by "mongodb://...".
std::string hide_passwords(std::string_view text);

}  // namespace orrery::store
