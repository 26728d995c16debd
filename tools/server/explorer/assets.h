#pragma once

#include <span>
#include <string_view>

namespace orrery::explorer {

/// A file of the page, as it was when the program was built.
struct Asset {
    std::string_view name;  ///< Such as "items/view.js".
    std::string_view etag;
    std::string_view content;
};

std::span<const Asset> assets();

}  // namespace orrery::explorer
