#pragma once

#include <cstddef>
#include <limits>
#include <string_view>
#include <vector>

namespace orrery::parser {

/// One query of a script.
struct ScriptPiece {
    std::size_t offset = 0;   ///< Of `text` in the script, in bytes.
    std::string_view text;    ///< Borrowed from the script: the query with the comments above it, without its `;`.
    bool terminated = false;  ///< Whether a `;` follows. Only the last piece can lack one.
    /// What follows each `--` in `text`, and one after the `;` on its line.
    std::vector<std::string_view> comments{};
};

/// Splits at each `;` outside strings and comments, and checks nothing else. Pieces without a query are left out.
/// It stops at `max_pieces`.
std::vector<ScriptPiece> split_script(std::string_view script,
                                      std::size_t max_pieces = std::numeric_limits<std::size_t>::max());

}  // namespace orrery::parser
