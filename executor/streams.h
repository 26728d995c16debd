#pragma once

// The operators that turn a block's input into finished rows. The references must outlive the stream.

#include <functional>
#include <memory>

#include "executor/block_rows.h"

namespace orrery::executor {

/// The projection of each row, in the order of the input, which must begin at `scan_key_of(demand.resume_after)`.
std::unique_ptr<RowStream> project(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input,
                                   const Demand& demand);
std::string_view scan_key_of(std::string_view position);

/// The projection of each group, in the order of their keys.
std::unique_ptr<RowStream> group(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input,
                                 const Demand& demand);

/// The first of each set of equal rows. It cannot resume by position.
std::unique_ptr<RowStream> drop_duplicates(Execution& execution, std::unique_ptr<RowStream> rows);

/// Gives the current row a score, where larger is better. Called from several threads.
using RowScorer = std::function<json::Value(BlockRows& rows)>;

/// The projection of each row, in the plan's order, or by `scorer` if there is one. Applies the block's DISTINCT, under
/// which a value has the place of its first row.
std::unique_ptr<RowStream> sort(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input,
                                const Demand& demand, RowScorer scorer = {});

}  // namespace orrery::executor
