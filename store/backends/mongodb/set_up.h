#pragma once

#include "store/backends/mongodb/client/cluster.h"

namespace orrery::store::mongodb {

/// Checks that the cluster can hold a store, and that its database has one in a known format. With `create`, makes the
/// store if there is none; several processes may do so at once.
void open_database(Cluster& cluster, bool create);

}  // namespace orrery::store::mongodb
