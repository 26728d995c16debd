#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "orrery/account.h"
#include "support/catch.h"

namespace orrery::testing {

inline void require_sound(const Account& account) {
    REQUIRE(account.verify().problems == std::vector<std::string>());
}

/// The number in an environment variable, by which a quick test becomes a long one.
inline unsigned setting(const char* name, unsigned usual) {
    const char* text = std::getenv(name);
    return text == nullptr ? usual : static_cast<unsigned>(std::stoul(text));
}

}  // namespace orrery::testing
