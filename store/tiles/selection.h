#pragma once

// From codes to the rows that have them.

#include <span>

#include "store/tiles/column.h"
#include "store/tiles/row_set.h"

namespace orrery::store::tiles {

/// Those of `candidates` whose code lies in one of `ranges`, which are disjoint.
RowSet select_rows(const Column& column, std::span<const CodeRange> ranges, const RowSet& candidates);

/// For a column below an array: those of `candidates` that have an entry with such a code.
RowSet select_rows_by_element(const Column& column, std::span<const CodeRange> ranges, const RowSet& candidates);

}  // namespace orrery::store::tiles
