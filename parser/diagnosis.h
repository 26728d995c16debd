#pragma once

// Syntax errors in words, with hints for the habits that people bring from other languages.

#include <cstddef>
#include <span>
#include <string_view>

#include "orrery/error.h"

namespace orrery::parser {

enum class Fault { UnexpectedToken, EarlyEnd, IllegalCharacter, UnclosedString };

/// The error for a query that stops making sense at `tokens[position]`.
/// `tokens` are views into `sql`, the last of them an empty one that stands for the end.
Error syntax_error(std::string_view sql, std::span<const std::string_view> tokens, std::size_t position, Fault fault);

/// The error for passing `max_nesting` at `span`.
Error nesting_error(std::string_view sql, SourceSpan span);

}  // namespace orrery::parser
