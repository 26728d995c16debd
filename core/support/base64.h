#pragma once

// Base64 with padding, as in RFC 4648. Every item that is output has a `_rid` in base64, and Boost's public iterators
// take five times as long to write one.

#include <optional>
#include <string>
#include <string_view>

namespace orrery {

/// Encodes `bytes` at `out`, in four characters for each group of up to three bytes. Returns the end of the output.
char* write_base64(std::string_view bytes, char* out);
std::string to_base64(std::string_view bytes);

/// Returns nothing unless `text` is exactly what `to_base64` gives for some bytes.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace orrery
