#pragma once

#include <limits>

namespace orrery::store::search {

/// For each of some entries, numbers between which a result is sure to lie.
struct Bounds {
    /// Both bounds of a result that is undefined, which sorts below every number.
    static constexpr double undefined = -std::numeric_limits<double>::infinity();

    const double* lows;
    const double* highs;
};

}  // namespace orrery::store::search
