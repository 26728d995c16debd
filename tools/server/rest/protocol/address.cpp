#include "tools/server/rest/protocol/address.h"

#include "core/json/checks.h"
#include "tools/server/rest/protocol/text.h"

namespace orrery::rest {

Address Address::of_target(std::string_view target) {
    // An item's id may hold a `?`, which the JavaScript SDK does not escape.
    const std::string_view path = target.substr(0, target.find('?'));
    const std::vector<std::string_view> segments = split(path.find("/docs/") == path.npos ? path : target, '/');
    Address address;
    address.segments_.reserve(segments.size());
    for (const std::string_view segment : segments) {
        if (!json::is_utf8(address.segments_.emplace_back(percent_decode(segment)))) {
            refuse("the path of the request is not UTF-8");
        }
    }
    return address;
}

Address Address::of_link(std::string_view link) {
    Address address;
    for (const std::string_view segment : split(link, '/')) address.segments_.emplace_back(segment);
    return address;
}

std::string Address::link(std::size_t count) const {
    std::string text;
    for (std::size_t i = 0; i < 2 * count; ++i) text.append(i == 0 ? "" : "/").append(segments_[i]);
    return text;
}

}  // namespace orrery::rest
