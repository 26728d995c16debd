#include "core/support/base64.h"

namespace orrery {
namespace {

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

char* write_base64(std::string_view bytes, char* out) {
    const auto byte = [&](std::size_t i) { return i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U; };
    for (std::size_t i = 0; i < bytes.size(); i += 3) {
        const unsigned group = byte(i) << 16 | byte(i + 1) << 8 | byte(i + 2);
        *out++ = base64_digits[group >> 18];
        *out++ = base64_digits[group >> 12 & 63];
        *out++ = i + 1 < bytes.size() ? base64_digits[group >> 6 & 63] : '=';
        *out++ = i + 2 < bytes.size() ? base64_digits[group & 63] : '=';
    }
    return out;
}

std::string to_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    write_base64(bytes, text.data());
    return text;
}

std::optional<std::string> from_base64(std::string_view text) {
    std::string bytes;
    std::size_t bits = 0;
    unsigned bit_count = 0;
    for (const char digit : text.substr(0, text.find('='))) {
        bits = bits << 6 | base64_digits.find(digit);
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        bytes += static_cast<char>(bits >> bit_count);
    }
    // Encoding the result again detects foreign characters, wrong padding and stray bits alike.
    return to_base64(bytes) == text ? std::optional(bytes) : std::nullopt;
}

}  // namespace orrery
