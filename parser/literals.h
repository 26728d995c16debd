#pragma once

// The values of number and string tokens.

#include <optional>
#include <string>
#include <string_view>

#include "orrery/json.h"

namespace orrery::parser {

/// An integer keeps all 64 bits if it fits them. Nothing if the number is out of the range of a double.
std::optional<Json> number_value(std::string_view token, bool negative);

/// `token` includes its quotes. Nothing if it has a malformed escape.
std::optional<std::string> string_value(std::string_view token);

}  // namespace orrery::parser
