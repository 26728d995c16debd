#pragma once

#include <cstdint>

#include "engine/internal.h"
#include "engine/state.h"
#include "executor/query_cursor.h"
#include "executor/scan/container_items.h"

namespace orrery::engine {

/// A run of a query that has given its last row.
struct FinishedRun {
    const ContainerState& container;
    const executor::Execution& execution;
    const executor::ContainerItems& items;
    const executor::QueryCursor& cursor;
    bool is_in_transaction;  ///< Otherwise it has let go of its snapshot.
    std::chrono::milliseconds time_limit;
};

/// Whether the query has a filter that the service's index cannot serve.
bool loads_more_than_matches(const executor::Execution& execution, const executor::ContainerItems& items);

/// The items that the service would have loaded for filters that its index cannot serve; 0 if it serves them all.
///
/// What the run itself has read varies with threads and tiles, so this may count them with a query of its own. That
/// sees the container as it is now, and gives 0 if it fails.
std::uint64_t count_items_loaded(const FinishedRun& run);

/// What the service would report as retrieved. `items_loaded` is from `count_items_loaded`.
Retrieval estimate_retrieval(const FinishedRun& run, std::uint64_t items_loaded);

}  // namespace orrery::engine
