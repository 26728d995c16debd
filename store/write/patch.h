#pragma once

#include <span>

#include "core/json/value.h"
#include "orrery/item.h"

namespace orrery::store {

/// Throws Error{BadRequest} if the operations are invalid whatever the item.
void check_patch(std::span<const PatchOperation> operations);

/// Applies operations that have passed `check_patch`. Throws Error{BadRequest} naming the one that fails.
Json apply_patch(json::Value item, std::span<const PatchOperation> operations);

}  // namespace orrery::store
