#include "tools/server/http/message.h"

#include <algorithm>

#include "core/json/text.h"
#include "orrery/json.h"
#include "tools/server/http/wire_format.h"

namespace orrery::http {

bool equal_ignoring_case(std::string_view left, std::string_view right) {
    if (left == right) return true;  // Most clients spell headers as the server does, and this is far quicker.
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    // From the end, since the names of the service's headers all begin alike.
    return std::equal(left.rbegin(), left.rend(), right.rbegin(), right.rend(),
                      [&](char a, char b) { return lower(a) == lower(b); });
}

std::optional<std::string_view> Headers::find(std::string_view name) const {
    for (const Header& header : *this) {
        // A request is asked for many headers that it lacks, and the size rules out most names without a call.
        if (header.name.size() == name.size() && equal_ignoring_case(header.name, name)) return header.value;
    }
    return std::nullopt;
}

void Headers::add(std::string_view name, std::string_view value) {
    constexpr std::size_t usual_count = 12;
    slots_.reserve(usual_count);
    if (size_ == slots_.size()) {
        slots_.push_back({std::string(name), std::string(value)});
    } else {
        slots_[size_].name = name;
        slots_[size_].value = value;
    }
    ++size_;
}

void Headers::set(std::string_view name, std::string_view value) {
    const Header* same =
        std::find_if(begin(), end(), [&](const Header& header) { return equal_ignoring_case(header.name, name); });
    if (same == end()) return add(name, value);
    slots_[static_cast<std::size_t>(same - begin())].value = value;
}

Response error_response(int status, std::string_view message) {
    std::string code(reason_phrase(status));
    std::erase(code, ' ');
    std::string text(message);
    if (!json::is_utf8(text)) {
        std::replace_if(text.begin(), text.end(), [](unsigned char byte) { return byte >= 0x80; }, '?');
    }
    return {.status = status, .body = Json::object({{"code", code}, {"message", text}}).text()};
}

}  // namespace orrery::http
