#pragma once

#include <string>
#include <vector>

#include "core/partition/partition_map.h"
#include "orrery/item_store.h"
#include "orrery/properties.h"
#include "store/format/key_layout.h"

namespace orrery::store {

/// One unique-key constraint.
using UniqueKey = std::vector<partition::KeyPath>;

/// All that the catalogue says of a container at one moment. Immutable, and shared by its readers.
struct ContainerDescription {
    const partition::KeyDefinition& key() const { return layout.definition(); }
    bool keeps_history() const { return properties.change_feed_retention.count() > 0; }

    ContainerNumber number;
    /// The commit that last changed any of this, splits included.
    CommitPosition version;
    std::string rid;   ///< As bytes.
    std::string self;  ///< "dbs/<rid>/colls/<rid>/".

    /// `properties.definition` is the whole of the service's JSON, `indexingPolicy` included.
    ContainerProperties properties;
    KeyLayout layout;
    std::vector<UniqueKey> unique_keys;
    partition::PartitionMap partitions;

    Throughput throughput;  ///< The database's, if it is shared.
    bool shares_throughput;
};

}  // namespace orrery::store
