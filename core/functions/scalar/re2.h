#pragma once

#include <string_view>

#include <re2/re2.h>

namespace orrery::functions {

/// An RE2 that is built on Abseil does not take a std::string_view.
inline re2::StringPiece for_re2(std::string_view text) {
    return {text.data(), text.size()};
}

}  // namespace orrery::functions
