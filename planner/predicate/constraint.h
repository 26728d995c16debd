#pragma once

// The normal form of a predicate: ANDs and ORs of what the values at some paths may be. Routing, tile skipping and the
// filter of a remote store all read this form. An item that passes the predicate is sure to meet its constraint, but
// not the other way round, so the filters still run on whatever is read.

#include <compare>
#include <span>

#include "core/json/compare.h"

namespace orrery::planner {

/// A value that a path may have.
struct Candidate {
    enum class Kind : std::uint8_t {
        Known,
        Unknown,         ///< One value that depends on an unbound parameter.
        UnknownElements  ///< The elements of such a value.
    };

    json::Value value;  ///< For an unknown, the text of the expression.
    Kind kind = Kind::Known;

    bool is_known() const { return kind == Kind::Known; }
    std::weak_ordering operator<=>(const Candidate& other) const {
        return kind != other.kind ? kind <=> other.kind : json::compare(value, other.value);
    }
    bool operator==(const Candidate& other) const { return std::is_eq(*this <=> other); }
};

/// Sorted, without repeats, so that unknowns come last.
using CandidateSet = std::span<const Candidate>;

/// Part of the order of all values. It never holds undefined.
struct Interval {
    json::Value low;
    json::Value high;  ///< Undefined if there is no upper bound.
    bool includes_low = true;
    bool includes_high = true;
};

/// A place in an item: a property, or something within some element of the array at a property.
struct Subject {
    std::span<const json::PropertyName> path;
    bool is_element = false;
    std::span<const json::PropertyName> path_in_element{};
};

/// A tree that borrows from the analysis that made it. The default is met by every item.
struct Constraint {
    enum class Kind : std::uint8_t {
        All,     ///< Every one of `operands` holds.
        Any,     ///< At least one of `operands` holds.
        OneOf,   ///< The value at `subject` is among `values`, which are not empty and may include undefined.
        Within,  ///< The value at `subject` lies in `interval`.
    };

    static Constraint everything() { return {}; }
    static Constraint nothing() { return {.kind = Kind::Any}; }
    bool is_everything() const { return kind == Kind::All && operand_count == 0; }
    bool is_nothing() const { return kind == Kind::Any && operand_count == 0; }
    std::span<const Constraint> operands() const { return {first_operand, operand_count}; }

    Kind kind = Kind::All;
    const Constraint* first_operand = nullptr;
    std::size_t operand_count = 0;
    Subject subject{};
    CandidateSet values{};
    Interval interval{};
};

}  // namespace orrery::planner
