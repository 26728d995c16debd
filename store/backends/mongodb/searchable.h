#pragma once

// Filters that the shards can apply. Beside its row, an item's document has a flat map from each path to the start of
// the sort key of the value there. A shard thus only ever compares strings, so MongoDB's rules for types, arrays and
// missing fields play no part, and nothing that a user wrote can be taken for an operator.
//
// Cutting keys short keeps their order, though it makes some equal. So a filter lets too much through at worst.

#include <optional>
#include <string_view>

#include "orrery/item_filter.h"
#include "store/backends/mongodb/document.h"

namespace orrery::store::mongodb {

/// The member `f` for a row. Empty for an item with too many paths, which then passes every filter.
std::optional<Document> searchable_values(std::string_view row);

/// Conditions for `$or` that hold for the document of each item that meets `filter`. Empty if they would hold for all.
std::optional<List> to_alternatives(const ItemFilter& filter);

}  // namespace orrery::store::mongodb
