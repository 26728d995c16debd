#pragma once

#include <optional>
#include <string_view>

namespace orrery::explorer {

/// The first number in `text` whose digits the engine cannot keep. The text must be valid JSON.
std::optional<std::string_view> find_rounded_number(std::string_view text);

}  // namespace orrery::explorer
