#pragma once

// Sets of partition keys, in the form in which the router reasons about them.
//
// A *dimension* is a level of the key, or the id. A *box* allows, in each dimension, either any value or those of a
// finite set. A *cover* is a union of boxes. Every operation may return more than the exact answer, and never less.

#include <array>
#include <compare>
#include <memory_resource>
#include <span>
#include <vector>

#include "core/json/value.h"
#include "core/partition/key_definition.h"

namespace orrery::planner {

/// A value that a dimension may have.
struct Candidate {
    enum class Kind : std::uint8_t {
        Known,
        Unknown,         ///< One value that depends on an unbound parameter.
        UnknownElements  ///< The elements of such a value.
    };
    json::Value value;  ///< For an unknown, the text of the expression.
    Kind kind = Kind::Known;

    bool is_known() const { return kind == Kind::Known; }
    std::weak_ordering operator<=>(const Candidate& other) const;
    bool operator==(const Candidate& other) const { return std::is_eq(*this <=> other); }
};

/// Sorted, without repeats. In a box, an empty set stands for any value.
using CandidateSet = std::span<const Candidate>;

inline constexpr std::size_t dimension_count = partition::max_levels + 1;
using Box = std::array<CandidateSet, dimension_count>;
using Cover = std::pmr::vector<Box>;

/// Makes sets and covers, which live as long as it does.
class CoverAlgebra {
public:
    Cover nothing() { return Cover(&memory_); }
    Cover everything() { return Cover(1, &memory_); }
    /// The keys that have one of `values` in `dimension`.
    Cover where(std::size_t dimension, CandidateSet values);

    Cover intersect(Cover left, Cover right);
    static Cover unite(Cover left, const Cover& right);

    using Candidates = std::pmr::vector<Candidate>;
    Candidates candidates() { return Candidates(&memory_); }
    CandidateSet set_of(Candidates values);
    CandidateSet set_of(json::Value value) { return set_of(Candidates(1, {value}, &memory_)); }

private:
    CandidateSet intersect(CandidateSet left, CandidateSet right);
    Cover enclose(const Cover& cover);

    /// An ordinary query is routed without touching the heap.
    std::array<std::byte, 4096> first_block_;
    std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
};

}  // namespace orrery::planner
