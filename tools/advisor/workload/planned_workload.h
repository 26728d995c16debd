#pragma once

// A workload that has been planned, so that it can be routed under any key.

#include <deque>
#include <memory>
#include <vector>

#include "core/partition/key_definition.h"
#include "planner/bindings.h"
#include "tools/advisor/workload.h"

namespace orrery::advisor {

struct PlannedCall {
    PlannedCall(std::shared_ptr<const planner::Plan> shared, const Parameters& parameters, double share)
        : plan(std::move(shared)), bindings(*plan, parameters), weight(share) {}

    std::shared_ptr<const planner::Plan> plan;
    planner::Bindings bindings;
    double weight;  ///< Those of one query add up to 1.
};

struct PlannedQuery {
    Query source;
    double share = 0;  ///< Of the workload.
    std::deque<PlannedCall> calls{};
    /// The properties to which its filter allows only a few values, so that a key could narrow it.
    std::vector<partition::KeyPath> fixed{};
};

struct Demand {
    /// Throws an Error that gives the place of a script's invalid query. Those of a log are left out.
    explicit Demand(std::vector<Query> workload);

    /// The share of the workload that fixes every one of `paths`.
    double share_fixing(std::span<const partition::KeyPath> paths) const;

    std::deque<PlannedQuery> queries;
    std::vector<partition::KeyPath> most_fixed;  ///< The properties that are fixed most often, in that order.
    std::vector<Place> left_out;
};

}  // namespace orrery::advisor
