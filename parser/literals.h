#pragma once

// The values of number and string tokens.

#include <optional>
#include <string>
#include <string_view>

#include "orrery/json.h"

namespace orrery::parser {

/// An integer that fits 64 bits is kept exactly. Returns nothing if the number is out of the range of a double.
std::optional<Json> number_value(std::string_view token, bool negative);

/// `token` includes its quotes. Returns nothing if it has a malformed escape.
std::optional<std::string> string_value(std::string_view token);

}  // namespace orrery::parser
