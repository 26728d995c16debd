#pragma once

// Formats counts and sizes for messages.

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery {

/// "1,234,567"
std::string with_commas(std::uint64_t number);
/// "1 item", "2,000 items". Give the `plural` if it takes more than an "s".
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// "512 B", "1.5 MB"
std::string readable_size(std::uint64_t bytes);

}  // namespace orrery
