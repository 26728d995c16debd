#pragma once

#include <string>

#include "store/backends/mongodb/client/cluster.h"
#include "store/backends/mongodb/placement.h"
#include "store/backends/mongodb/version_leases.h"

namespace orrery::store::mongodb {

/// The connections and caches that the snapshots and transactions of one store share. None of it needs to be durable.
struct StoreState {
    explicit StoreState(const std::string& uri) : cluster(uri) {}

    Cluster cluster;
    Placement placement;
    VersionLeases versions;
};

}  // namespace orrery::store::mongodb
