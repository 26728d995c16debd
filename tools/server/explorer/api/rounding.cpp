#include "tools/server/explorer/api/rounding.h"

#include <algorithm>
#include <string>

#include "orrery/json.h"

namespace orrery::explorer {
namespace {

/// These are the same for all spellings of a number, such as 1500, 1500.0 and 1.5e3.
std::string significant_digits(std::string_view number) {
    std::string digits(number.substr(0, number.find_first_of("eE")));
    std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
}

}  // namespace

std::optional<std::string_view> find_rounded_number(std::string_view text) {
    bool is_in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\\') {
            ++at;
        } else if (text[at] == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string && (text[at] == '-' || (text[at] >= '0' && text[at] <= '9'))) {
            const std::string_view number = text.substr(at, text.find_first_not_of("+-.0123456789eE", at) - at);
            if (significant_digits(number) != significant_digits(Json::parse(number).text())) return number;
            at += number.size() - 1;
        }
    }
    return std::nullopt;
}

}  // namespace orrery::explorer
