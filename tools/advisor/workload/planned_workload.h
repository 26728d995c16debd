#pragma once

// A workload that has been planned, so that it can be routed under any key.

#include <deque>
#include <memory>
#include <vector>

#include "core/partition/key_definition.h"
#include "planner/rewrite/bindings.h"
#include "tools/advisor/workload/workload.h"

namespace orrery::advisor {

struct PlannedCall {
    PlannedCall(std::shared_ptr<const planner::Plan> shared, const Parameters& parameters, double share)
        : plan(std::move(shared)), bindings(*plan, parameters), weight(share) {}

    std::shared_ptr<const planner::Plan> plan;
    planner::Bindings bindings;
    double weight;  ///< The weights of one query's calls add up to 1.
};

struct PlannedQuery {
    Query source;
    double share = 0;  ///< Its share of the workload, from 0 to 1.
    std::deque<PlannedCall> calls{};
    /// The properties that the filter fixes, that is, limits to a few values. A key on one of them would narrow the
    /// route.
    std::vector<partition::KeyPath> fixed{};
};

struct PlannedWorkload {
    /// An invalid query in a script is an Error that gives its place. Invalid queries in a log are listed in
    /// `left_out`.
    explicit PlannedWorkload(std::vector<Query> workload);

    /// The share of the workload that fixes every one of `paths`.
    double share_fixing(std::span<const partition::KeyPath> paths) const;

    std::deque<PlannedQuery> queries;
    std::vector<partition::KeyPath> most_fixed;  ///< The properties that are fixed most often, in that order.
    std::vector<Place> left_out;
};

}  // namespace orrery::advisor
