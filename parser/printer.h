#pragma once

// Syntax trees as text, with only the parentheses that they need. Parsing the text gives the same tree,
// provided that its blanks have not taken it past the limit on a query's length.

#include <string>

#include "parser/syntax.h"

namespace orrery::parser {

/// On one line.
std::string print(const syntax::Query& query);
std::string print(const syntax::Expression& expression);

/// With a clause on each line, subqueries of several clauses indented, and no line break at the end.
std::string format(const syntax::Query& query);

}  // namespace orrery::parser
