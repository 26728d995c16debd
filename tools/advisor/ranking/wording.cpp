#include "tools/advisor/ranking/wording.h"

#include <cmath>

#include <fmt/core.h>

#include "core/json/readable.h"

namespace orrery::advisor {

std::string percent(double share) {
    constexpr double rounding_error = 1e-9;
    if (share > rounding_error && share < 0.001) return "<0.1%";
    if (share >= 0.995 && share < 1 - rounding_error) return ">99%";
    return roughly(100 * share) + "%";
}

std::string roughly(double number) {
    if (number < 9.95) return fmt::format("{:g}", std::round(10 * number) / 10);
    const double unit = std::pow(10, std::max(std::floor(std::log10(number)) - 2, 0.0));
    return with_commas(static_cast<std::uint64_t>(std::round(number / unit) * unit));
}

std::string size_text(double bytes) {
    std::string text = readable_size(static_cast<std::uint64_t>(std::min(bytes, 0x1p63)));
    if (const std::size_t zero = text.find(".0 "); zero != std::string::npos) text.erase(zero, 2);
    return text;
}

}  // namespace orrery::advisor
