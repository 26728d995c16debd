#pragma once

#include <functional>

#include "parser/syntax.h"

namespace orrery::syntax {

/// Visits the direct operands of `expression` in written order. A subquery has none.
void for_each_child(const Expression& expression, const std::function<void(const Expression&)>& visit);

/// Whether the two differ only in their spans and in the letter case of built-in function names.
bool same_tree(const Expression& left, const Expression& right);
bool same_tree(const Query& left, const Query& right);

}  // namespace orrery::syntax

namespace orrery::parser {

using syntax::for_each_child;
using syntax::same_tree;

}  // namespace orrery::parser
