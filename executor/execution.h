#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "core/functions/call_context.h"
#include "core/support/memory_budget.h"
#include "executor/interrupts.h"
#include "orrery/item_store.h"
#include "orrery/query.h"
#include "planner/bindings.h"
#include "store/format/container_description.h"
#include "store/format/stored_item.h"

namespace orrery::store::tiles {
class Upkeep;
}

namespace orrery::executor {

/// The items that a query may read. Everything here is borrowed for the length of the query.
struct ItemSource {
    const StoreSnapshot* snapshot = nullptr;
    const store::ContainerDescription* container = nullptr;
    /// The effective keys that exist, as far as the query knows.
    partition::Range scope{};
    /// A transaction is read by one thread.
    bool is_transaction = false;
    /// Hears of the tiles that are found to be out of date. Without it, no tile is read.
    store::tiles::Upkeep* tile_upkeep = nullptr;
};

/// What the scans of one query have done. Each thread counts for itself and adds its counts now and then.
struct ScanCounters {
    std::atomic<std::uint64_t> items_read = 0;
    std::atomic<std::uint64_t> items_fetched = 0;
    std::atomic<std::uint64_t> tiles_read = 0;
    std::atomic<std::uint64_t> tiles_skipped = 0;
    std::atomic<std::uint64_t> rows_aggregated = 0;
};

/// What the threads of one run of a plan share.
class Execution {
public:
    /// `functions` are in the plan's order. The arguments that are references must outlive this object.
    Execution(const planner::Bindings& bound, std::vector<UserFunction> functions, ItemSource source,
              functions::QueryClock time, const QueryOptions& options, const Interrupts& interrupts);

    /// Throws if the query has been cancelled, has run out of time, or has failed on another thread.
    void check_interrupts() const;
    /// Makes the other threads stop at their next check.
    void abandon() { is_abandoned_ = true; }

    const planner::Plan& plan;
    const planner::Bindings& bindings;
    const std::vector<UserFunction> user_functions;
    const ItemSource items;
    const functions::QueryClock clock;
    const store::Seconds now;  ///< For time to live.
    const std::size_t threads;

    support::MemoryBudget memory;
    ScanCounters counters;

private:
    const Interrupts& interrupts_;
    std::atomic<bool> is_abandoned_ = false;
};

}  // namespace orrery::executor
