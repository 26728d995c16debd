#pragma once

#include <memory>
#include <string>

#include "orrery/item_store.h"

namespace orrery::store {

/// The store in the database that `uri` names, or else in "orrery". Any number of threads and processes may use it at
/// once. Unless `create` is set, a database that holds no store is an Error{NotFound}. See docs/scaling-out.md.
std::shared_ptr<ItemStore> open_mongodb_store(const std::string& uri, bool create);

}  // namespace orrery::store
