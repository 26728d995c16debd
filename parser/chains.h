#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace orrery::parser {

/// LINQ writes a chain of conditions as `(((a OR b) OR c) OR d)`, which nests as deep as it is long. This returns the
/// positions in `tokens` of the inner parentheses. Removing them flattens the chain, keeps its meaning, and never makes
/// an invalid query valid.
std::vector<std::size_t> chain_parentheses(std::span<const std::string_view> tokens);

}  // namespace orrery::parser
