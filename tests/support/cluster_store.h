#pragma once

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>

#include "store/backends/mongodb/mongodb_store.h"

namespace orrery::testing {

/// Set by tests/store/cluster/on-cluster, and otherwise empty. It ends with the name of a database.
inline std::string cluster_uri() {
    const char* uri = std::getenv("ORRERY_TEST_CLUSTER");
    return uri != nullptr ? uri : "";
}

/// Sharding a database takes seconds, so one that is no longer in use is emptied and used again.
inline std::shared_ptr<ItemStore> make_cluster_store() {
    static std::weak_ptr<ItemStore> in_use[4];
    std::size_t number = 0;
    while (number + 1 < std::size(in_use) && !in_use[number].expired()) ++number;
    if (!in_use[number].expired()) throw std::logic_error("a test has too many stores on the cluster at once");

    const auto store = store::open_mongodb_store(cluster_uri() + std::to_string(number), true);
    for (std::size_t space = 0; space < key_space_count; ++space) {
        store->erase_range(static_cast<KeySpace>(space), "", std::string(max_store_key_size + 1, '\xFF'));
    }
    in_use[number] = store;
    return store;
}

}  // namespace orrery::testing
