#pragma once

#include <concepts>

namespace orrery::store::tiles {

/// The first index from `begin` to `end` for which `is_before` is false, given that it is true for a leading run.
template <std::unsigned_integral Index, typename Predicate>
Index first_not(Index begin, Index end, const Predicate& is_before) {
    while (begin < end) {
        const Index middle = begin + (end - begin) / 2;
        is_before(middle) ? begin = middle + 1 : end = middle;
    }
    return begin;
}

}  // namespace orrery::store::tiles
