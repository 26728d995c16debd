#pragma once

#include <optional>
#include <string_view>

#include "store/format/stored_item.h"

namespace orrery::store {

/// What happens to one row. The rows are the writer's own copies, so writing to the store leaves them valid.
struct RowChange {
    std::string_view key;
    std::optional<StoredItem> before{};  ///< Empty if the row is new.
    std::optional<StoredItem> after{};   ///< Empty if the row is erased.
};

}  // namespace orrery::store
