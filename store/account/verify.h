#pragma once

#include "orrery/account.h"
#include "orrery/item_store.h"

namespace orrery::store {

/// Checks that every row is valid, and that all derived entries agree with the rows. See Account::verify.
Verification verify(ItemStore& store);

}  // namespace orrery::store
