#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/json/builder.h"
#include "store/format/key_layout.h"

namespace orrery::store {

/// The service's substatus for a partition key that does not fit the item or the container.
inline constexpr int partition_key_mismatch = 1001;

/// Whether a member of this name is dropped from an item on its way in.
bool is_system_property(std::string_view name);

/// An item that is fit to be stored, as far as can be told without the store. All of it is borrowed.
struct IncomingItem {
    std::string_view key;
    json::Value body;  ///< Without system properties.
    std::uint32_t text_size;
};

/// Checks items and works out their keys. For one thread. A result borrows from the argument, and from this object
/// until its next call.
class ItemChecker {
public:
    enum class MissingId : std::uint8_t { Refuse, Generate };

    explicit ItemChecker(const KeyLayout& layout, MissingId missing_id = MissingId::Refuse)
        : layout_(layout), missing_id_(missing_id) {}

    /// Each throws an Error that names the rule that the item breaks.
    IncomingItem check(json::Value item);
    IncomingItem check_text(std::string_view text);
    /// Takes any object as it is, whatever its `id`, and files it under `ordinal` instead.
    IncomingItem check_verbatim(json::Value item, std::uint64_t ordinal);

private:
    IncomingItem file_under(std::string_view id, json::Value body);
    json::Value to_body(json::Value item);

    const KeyLayout& layout_;
    MissingId missing_id_;
    json::Builder parsed_;
    json::Builder rebuilt_;
    std::string text_;
    std::string key_;
};

}  // namespace orrery::store
