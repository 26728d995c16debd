#pragma once

// Where an account is: a folder, or the URI of a MongoDB cluster.

#include <memory>
#include <string>
#include <string_view>

#include "orrery/item_store.h"

namespace orrery::store {

/// Unless `create` is set, a location that holds no account is an Error{NotFound}.
std::shared_ptr<ItemStore> open_store(const std::string& location, bool create);

/// `text` with each MongoDB URI that has a user or options, well formed or not, cut down to "mongodb://...".
std::string hide_passwords(std::string_view text);

}  // namespace orrery::store
