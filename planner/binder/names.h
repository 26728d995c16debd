#pragma once

// The names that a query leaves unsaid.

#include <optional>
#include <vector>

#include "parser/syntax.h"

namespace orrery::planner {

/// The name that an expression gives itself: its last property name, or the alias that it is.
std::optional<syntax::Identifier> implied_name(const syntax::Expression& expression);

/// The items of a select list, each under its alias, its implied name, or else `$1`, `$2` and so on.
std::vector<syntax::ObjectLiteral::Member> named_items(const syntax::Select& select);

}  // namespace orrery::planner
