#include "parser/literals.h"

#include <charconv>
#include <cstdint>

#include <fmt/core.h>

#include "core/json/text.h"

namespace orrery::parser {
namespace {

template <typename Number>
std::optional<Number> read_whole(std::string_view text, auto notation) {
    Number number{};
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, number, notation);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(number) : std::nullopt;
}

/// The dialect adds `\'`, bare double quotes and bare control characters to what a JSON string may hold.
std::string as_json_string(std::string_view content) {
    std::string text = "\"";
    for (std::size_t i = 0; i < content.size(); ++i) {
        const char c = content[i];
        if (c == '\\') {
            if (content[++i] != '\'') text += c;
            text += content[i];
        } else if (c == '"' || static_cast<unsigned char>(c) < ' ') {
            text += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            text += c;
        }
    }
    return text + '"';
}

}  // namespace

std::optional<Json> number_value(std::string_view token, bool negative) {
    const bool hexadecimal = token.starts_with("0x") || token.starts_with("0X");
    const std::string digits = std::string(negative ? "-" : "").append(token.substr(hexadecimal ? 2 : 0));
    const auto integer = read_whole<std::int64_t>(digits, hexadecimal ? 16 : 10);
    if (integer) return negative && *integer == 0 ? Json(-0.0) : Json(*integer);
    const auto number = read_whole<double>(digits, hexadecimal ? std::chars_format::hex : std::chars_format::general);
    return number ? std::optional<Json>(*number) : std::nullopt;
}

std::optional<std::string> string_value(std::string_view token) {
    const std::string_view content = token.substr(1, token.size() - 2);
    if (content.find('\\') == std::string_view::npos) return std::string(content);
    json::Builder decoded;
    if (!json::try_parse(as_json_string(content), decoded)) return std::nullopt;
    return std::string(decoded.value().as_string());
}

}  // namespace orrery::parser
