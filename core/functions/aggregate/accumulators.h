#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/functions/function.h"

namespace orrery::functions {

enum class AggregateKind : std::uint8_t { Count, CountIf, Sum, Avg, Min, Max, MakeList, MakeSet };

/// `function` must be a row of the table whose role is Aggregate.
AggregateKind aggregate_kind(const Function& function);

/// Whether the result lists the values in the order of their rows.
constexpr bool depends_on_order(AggregateKind kind) {
    return kind == AggregateKind::MakeList || kind == AggregateKind::MakeSet;
}

/// The aggregate of the elements of `array`. Its content is in `arena`.
json::Value aggregate(AggregateKind kind, json::Value array, json::Arena& arena);

/// The running states of one aggregate, for groups that are numbered from 0. They own what they keep, and skip
/// undefined. No result depends on the order in which values were added or states were merged, given their positions.
class Accumulators {
public:
    static std::unique_ptr<Accumulators> make(AggregateKind kind);
    virtual ~Accumulators() = default;

    /// Adds groups that have no values yet, or with 0 forgets all.
    virtual void resize(std::size_t group_count) = 0;

    /// Adds the value of each of `size` rows to its group in `groups`, or to group 0 if that is null. `positions` are
    /// strings that sort as the rows do, for an aggregate that depends on order; ties stay in the order of the calls.
    virtual void add(const json::Index* groups, const json::Vector& values, const json::Vector& positions,
                     std::size_t size, json::Arena& scratch) = 0;

    /// Merges the state of each group `theirs[i]` of `other`, which is of the same kind, into `groups[i]`.
    virtual void merge(const json::Index* groups, const Accumulators& other, json::Selection theirs) = 0;

    /// Appends the state of a group, for a spill.
    virtual void save(json::Index group, std::string& out) const = 0;
    /// Takes what `save` appended off the front of `saved`, and merges it into `group`.
    virtual void merge_saved(json::Index group, std::string_view& saved) = 0;

    /// The result for each of `groups`. It may borrow from these states and from `arena`.
    virtual json::Vector results(json::Selection groups, json::Arena& arena) const = 0;

    /// The bytes that the states hold.
    virtual std::size_t memory() const = 0;
};

}  // namespace orrery::functions
