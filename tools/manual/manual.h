#pragma once

// Describes the commands for other programs: the man page and the shells' completions.

#include <string>
#include <string_view>

namespace orrery::manual {

/// orrery(1), in roff.
std::string man_page(std::string_view version);

std::string bash_completion();
std::string zsh_completion();

}  // namespace orrery::manual
