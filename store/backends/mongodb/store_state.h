#pragma once

#include <string>

#include "store/backends/mongodb/cluster.h"
#include "store/backends/mongodb/placement.h"
#include "store/backends/mongodb/version_leases.h"

namespace orrery::store::mongodb {

/// What the snapshots and transactions of one store share: connections and caches. Losing it loses nothing.
struct StoreState {
    explicit StoreState(const std::string& uri) : cluster(uri) {}

    Cluster cluster;
    Placement placement;
    VersionLeases versions;
};

}  // namespace orrery::store::mongodb
