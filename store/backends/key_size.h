#pragma once

#include <string>
#include <string_view>

#include "orrery/error.h"
#include "orrery/item_store.h"

namespace orrery::store {

/// Every backend refuses the same keys, so that what works on one works on all.
inline void check_key_size(std::string_view key) {
    if (key.empty() || key.size() > max_store_key_size) [[unlikely]]
        throw Error(Status::InternalServerError, "a key of " + std::to_string(key.size()) + " bytes cannot be stored");
}

}  // namespace orrery::store
