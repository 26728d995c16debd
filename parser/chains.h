#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace orrery::parser {

/// LINQ writes a chain of conditions as `(((a OR b) OR c) OR d)`, which nests as deep as it is long. Returns the
/// positions in `tokens` of the inner parentheses. Without them the text is flat, means the same, and is no more valid.
std::vector<std::size_t> chain_parentheses(std::span<const std::string_view> tokens);

}  // namespace orrery::parser
