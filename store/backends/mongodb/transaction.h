#pragma once

#include <functional>
#include <span>
#include <string>

#include "orrery/item_store.h"
#include "store/backends/mongodb/store_state.h"

namespace orrery::store::mongodb {

/// Implements ItemStore::transact_across. A single empty scope stands for the catalogue.
void run_transaction(StoreState& state, std::span<const std::string> scopes,
                     const std::function<void(StoreTransaction&)>& body);

}  // namespace orrery::store::mongodb
