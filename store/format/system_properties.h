#pragma once

// An item's system properties are not stored in its body. They are derived from the row's header when it is read.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/json/builder.h"
#include "core/partition/key_definition.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::store {

enum class SystemProperty : std::uint8_t { Rid, Self, ETag, Attachments, Timestamp };
using partition::system_property_names;

std::optional<SystemProperty> find_system_property(std::string_view name);

/// A buffer that is large enough for the text of any one system property.
using SystemText = std::array<char, 64>;

/// The value may borrow from `room`.
json::Value system_property(SystemProperty property, const ContainerDescription& container, StoredItem item,
                            SystemText& room);

/// Adds the item and its system properties to `out`. The object is left open, so the caller may add members and must
/// call `end`.
json::Builder& begin_whole_item(const ContainerDescription& container, StoredItem item, json::Builder& out);

/// The item with its system properties, as JSON text.
std::string item_text(const ContainerDescription& container, StoredItem item);

std::string etag_of(const RowHeader& header);
/// Formats 128 bits as a GUID, without the quotes that an ETag has.
std::string make_guid(std::uint64_t high, std::uint64_t low);

/// Throws Error{PreconditionFailed} unless `if_match` is empty, "*" or `etag`, with or without its quotes.
void check_etag(std::string_view if_match, std::string_view etag);

}  // namespace orrery::store
