#pragma once

// An item's system properties are not stored in its body. They are derived from the row's header when it is read.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/json/builder.h"
#include "core/partition/system_properties.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::store {

/// A buffer that is large enough for the text of any one system property.
using SystemText = std::array<char, 64>;

/// The value may borrow from `buffer`.
json::Value system_property(SystemProperty property, const ContainerDescription& container, StoredItem item,
                            SystemText& buffer);

/// Adds the item and its system properties to `out`. The object is left open, so the caller may add members and must
/// call `end`.
json::Builder& begin_whole_item(const ContainerDescription& container, StoredItem item, json::Builder& out);

/// The item with its system properties, as JSON text.
std::string item_text(const ContainerDescription& container, StoredItem item);

std::string etag_of(const RowHeader& header);

}  // namespace orrery::store
