#pragma once

// The inner loops over columns, in the best vector instructions that the processor has.

#include "store/tiles/row_set.h"

namespace orrery::store::tiles {

struct Kernels {
    /// Adds to `found` each of `candidates` whose code lies from `least` to `greatest`, both of which fit the width.
    using MarkCodes = void (*)(const char* codes, Code least, Code greatest, const RowSet& candidates, RowSet& found);

    MarkCodes mark_narrow_codes;  ///< Of one byte.
    MarkCodes mark_wide_codes;    ///< Of two.
    std::size_t (*count)(const RowSet& rows);
    void (*divide)(double* numbers, std::size_t count, double divisor);
};

const Kernels& kernels();

}  // namespace orrery::store::tiles
