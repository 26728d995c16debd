#pragma once

// Prints syntax trees, with only the parentheses that they need. Parsing the text gives the same tree, unless the added
// white space takes it past the limit on a query's length.

#include <string>

#include "parser/syntax.h"

namespace orrery::parser {

/// Each overload prints its argument on one line.
std::string print(const syntax::Query& query);
std::string print(const syntax::Expression& expression);

/// Prints a clause on each line, and indents subqueries of several clauses. There is no line break at the end.
std::string format(const syntax::Query& query);

}  // namespace orrery::parser
