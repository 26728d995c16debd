#pragma once

// A `_rid` as the service writes it: base64, with `-` in place of `/`.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orrery {

/// An item's part of a `_rid` has 64 bits. The high four mark it as an item, which leaves 60 for its number.
inline constexpr std::uint64_t max_rid_number = (std::uint64_t{1} << 60) - 1;

/// Encodes `rid` at `out`, in four characters for each group of up to three bytes. Returns the end of the output.
char* write_rid_text(std::string_view rid, char* out);
std::string to_rid_text(std::string_view rid);

/// Decodes the text of a `_rid`. Returns nothing if it is malformed.
std::optional<std::string> from_rid_text(std::string_view text);

/// Returns the rid number in an item's `_rid`, or nothing if `text` is not the `_rid` of an item of this container.
std::optional<std::uint64_t> item_number(std::string_view container_rid, std::string_view text);

}  // namespace orrery
