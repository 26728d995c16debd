#pragma once

#include "orrery/account.h"
#include "orrery/item_store.h"

namespace orrery::store {

/// See Account::verify.
Verification verify(ItemStore& store);

}  // namespace orrery::store
