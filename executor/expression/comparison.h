#pragma once

// The kernels of comparisons and of the logical operators. Each takes vectors of `size` rows.

#include "core/functions/scalar/operators.h"
#include "executor/batch/documents.h"

namespace orrery::executor {

/// `functions::apply` for each row.
Vector compare(functions::Comparison comparison, const Vector& left, const Vector& right, std::size_t size,
               json::Arena& arena);

/// Where each value lies in the order of all values: True before `bound`, False after it, and Undefined if equal.
/// `is_reversed` swaps before and after. `bound` is no array or object.
const json::Tag* place_against(const Vector& values, json::Value bound, bool is_reversed, std::size_t size,
                               json::Arena& arena);

/// `planner::membership` for each row. `sorted` is empty, or has the elements of a constant list in order.
Vector find_in_list(const Vector& needles, const Vector& lists, std::span<const json::Value> sorted, std::size_t size,
                    json::Arena& arena);

/// Three-valued NOT.
Vector negate(const Vector& operand, std::size_t size, json::Arena& arena);

/// Makes `results[rows[i]]` its three-valued AND or OR with `operands[i]`. `decisive` is False for AND, True for OR.
void connect(json::Tag decisive, json::Tag* results, Selection rows, const json::Tag* operands);

}  // namespace orrery::executor
