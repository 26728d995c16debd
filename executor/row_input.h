#pragma once

#include "executor/input.h"

namespace orrery::executor {

/// The rows of `stream`, each in turn in `slot`, from the one whose key is `first_key`.
std::unique_ptr<Input> make_row_input(std::unique_ptr<RowStream> stream, planner::Slot slot,
                                      std::string_view first_key);

/// The one row of a query that has no FROM.
std::unique_ptr<Input> make_single_row_input();

}  // namespace orrery::executor
