#pragma once

#include <cstddef>
#include <limits>
#include <string_view>
#include <vector>

namespace orrery::parser {

/// One query of a script.
struct ScriptStatement {
    std::size_t offset = 0;   ///< The byte offset of `text` in the script.
    std::string_view text;    ///< A view of the query and the comments above it, without its `;`.
    bool terminated = false;  ///< Whether a `;` follows. Only the last statement can lack one.
    /// The text after each `--` in `text`, and that of a comment on the same line as the `;`.
    std::vector<std::string_view> comments{};
};

/// Splits a script at each `;` outside strings and comments, without parsing it. Statements that hold only comments are
/// left out. It stops after `max_statements`.
std::vector<ScriptStatement> split_script(std::string_view script,
                                          std::size_t max_statements = std::numeric_limits<std::size_t>::max());

}  // namespace orrery::parser
