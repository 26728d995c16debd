#pragma once

// Sets of partition keys, in the form in which the router reasons about them.
//
// A *dimension* is a level of the key, or the id. A *box* allows, in each dimension, either any value or those of a
// finite set. A *cover* is a union of boxes. Every operation may return more than the exact answer, and never less.

#include <array>
#include <compare>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "core/json/arena.h"
#include "core/json/value.h"
#include "core/partition/key_definition.h"
#include "planner/predicate/constraint.h"

namespace orrery::planner {

inline constexpr std::size_t dimension_count = partition::max_levels + 1;
/// An empty set stands for any value.
using Box = std::array<CandidateSet, dimension_count>;
using Cover = boost::container::small_vector<Box, 2>;

/// Makes covers, whose sets are in the given arena.
class CoverAlgebra {
public:
    explicit CoverAlgebra(json::Arena& arena) : arena_(arena) {}

    static Cover nothing() { return {}; }
    static Cover everything() { return Cover(1); }
    /// The keys that have one of `values` in `dimension`.
    static Cover where(std::size_t dimension, CandidateSet values);

    Cover intersect(Cover left, Cover right);
    static Cover unite(Cover left, const Cover& right);

private:
    CandidateSet intersect(CandidateSet left, CandidateSet right);
    Cover enclose(const Cover& cover);

    json::Arena& arena_;
};

}  // namespace orrery::planner
