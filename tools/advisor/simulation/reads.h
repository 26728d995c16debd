#pragma once

// What a workload's queries cost under one key.

#include <array>
#include <vector>

#include "tools/advisor/simulation/placement.h"
#include "tools/advisor/workload/planned_workload.h"

namespace orrery::advisor {

/// Averages over the calls of a query, or over a workload.
struct ReadCost {
    double share_of(RouteKind kind) const { return route_shares[static_cast<std::size_t>(kind)]; }
    RouteKind usual_route() const;

    std::array<double, 4> route_shares{};  ///< By RouteKind.
    double partitions = 0;                 ///< The physical partitions visited.
    double request_charge = 0;             ///< The charge for those visits and for a first page of results.
    /// The share of the data that the route leads to, where a target counts as at least one typical partition. Unlike
    /// `partitions`, it does not depend on where the splits happen to fall.
    double reach = 0;
};

struct Reads {
    ReadCost workload;
    std::vector<ReadCost> queries;         ///< In the order of the workload's queries.
    std::vector<double> partition_shares;  ///< Each physical partition's share of the request units.
};

/// Estimates what the workload's queries cost under `key`. A parameter without a value takes that of a random item, so
/// a tenant is queried in proportion to its number of items.
Reads measure_reads(const PlannedWorkload& workload, const Projection& projection, const Key& key,
                    const Placement& placement);

}  // namespace orrery::advisor
