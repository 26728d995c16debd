#pragma once

// The names of the properties that the service adds to every item, and the text of ETags.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orrery {

enum class SystemProperty : std::uint8_t { Rid, Self, ETag, Attachments, Timestamp };
inline constexpr std::array<std::string_view, 5> system_property_names = {"_rid", "_self", "_etag", "_attachments",
                                                                          "_ts"};

std::optional<SystemProperty> find_system_property(std::string_view name);

/// Whether a member of this name is stripped from incoming items: a system property, or the change feed's `_lsn`.
bool is_system_property(std::string_view name);

/// Writes the 128 bits as the 36 characters of a GUID, and returns the end of them.
char* write_guid(std::uint64_t high, std::uint64_t low, char* out);
std::string make_guid(std::uint64_t high, std::uint64_t low);

/// Throws Error{PreconditionFailed} unless `if_match` is empty, "*" or `etag`, with or without its quotes.
void check_etag(std::string_view if_match, std::string_view etag);

}  // namespace orrery
