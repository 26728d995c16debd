#pragma once

#include <optional>
#include <string_view>

#include "store/format/stored_item.h"

namespace orrery::store {

/// The change of one row. Both versions are the writer's own copies, so they stay valid while the transaction writes.
struct RowChange {
    std::string_view key;
    std::optional<StoredItem> before{};  ///< Empty if the row is new.
    std::optional<StoredItem> after{};   ///< Empty if the row is erased.
};

}  // namespace orrery::store
