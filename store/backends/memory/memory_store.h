#pragma once

#include <memory>

#include "orrery/item_store.h"

namespace orrery::store {

/// An empty store that lives in this process and ends with it.
std::unique_ptr<ItemStore> make_memory_store();

}  // namespace orrery::store
