#pragma once

#include <cstddef>
#include <string_view>

#include "parser/syntax.h"

namespace orrery::parser {

inline constexpr std::size_t max_query_bytes = std::size_t{512} * 1024;

/// Limits both the nesting of the text and the height of its tree, so later stages may recurse safely. Each query,
/// operator, call and path step is a level. A chain of ANDs or of ORs is one level, even if written `((a OR b) OR c)`.
inline constexpr std::size_t max_nesting = 200;

/// Parses one query. The spans in the tree are byte offsets into `sql`, to which it keeps no reference. Throws
/// Error{BadRequest} for a syntax error, for text that is not UTF-8, and past either limit above. It is thread-safe.
syntax::QueryPtr parse(std::string_view sql);

}  // namespace orrery::parser
