#include "core/json/readable.h"

#include <fmt/core.h>

namespace orrery {

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
    if (count != 1 && !plural.empty()) return fmt::format("{} {}", with_commas(count), plural);
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string readable_size(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    double size = static_cast<double>(bytes) / 1024;
    std::string_view prefixes = "KMGTPE";
    for (; size >= 1024; size /= 1024) prefixes.remove_prefix(1);
    return fmt::format("{:.1f} {}B", size, prefixes.front());
}

}  // namespace orrery
