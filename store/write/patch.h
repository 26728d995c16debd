#pragma once

#include <span>

#include "core/json/value.h"
#include "orrery/item.h"

namespace orrery::store {

/// Throws Error{BadRequest} for operations that no item could be patched by.
void check_patch(std::span<const PatchOperation> operations);

/// `item` after the operations, which must have been checked. Throws Error{BadRequest} naming the one that fails.
Json apply_patch(json::Value item, std::span<const PatchOperation> operations);

}  // namespace orrery::store
