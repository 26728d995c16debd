#pragma once

// The commands, described for other programs.

#include <string>
#include <string_view>

namespace orrery::manual {

/// orrery(1), in roff.
std::string man_page(std::string_view version);

std::string bash_completion();
std::string zsh_completion();

}  // namespace orrery::manual
