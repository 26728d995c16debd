#pragma once

#include "executor/scan/item_ranges.h"
#include "executor/scan/item_scanner.h"
#include "store/format/stored_item.h"

namespace orrery::store::tiles {
class Upkeep;
}

namespace orrery::executor {

/// What a query sees of a container. All of it is borrowed for the length of the query.
struct ContainerView {
    const StoreSnapshot* snapshot = nullptr;
    const store::ContainerDescription* container = nullptr;
    /// The effective keys that exist, as far as the query knows.
    partition::Range scope{};
    /// An item that has expired by this time does not exist either.
    store::Seconds now = 0;
    /// Hears of the tiles that are found to be out of date. Without it, no tile is read.
    store::tiles::Upkeep* tile_upkeep = nullptr;
    /// The key prefix under which `scope` lies, if any.
    const PartitionKey* prefix = nullptr;
};

/// The items of a container that lie on a query's route. It reads tiles where it can, and otherwise rows.
class ContainerItems final : public ItemScanner {
public:
    /// Routes the query, unless `use_routing` is off, and reads nothing yet. `execution` must outlive it.
    ContainerItems(Execution& execution, ContainerView view, bool use_routing);
    /// The same on a route that is already known.
    ContainerItems(Execution& execution, ContainerView view, RouteKind route, ItemRanges ranges);

    const ContainerView& view() const { return view_; }
    const planner::Constraint& constraint() const { return constraint_; }
    RouteKind route() const { return route_; }
    const ItemRanges& ranges() const { return ranges_; }
    /// Reads only `part` of its ranges. Call this before any scan.
    void narrow_to(ItemRanges part) { ranges_ = std::move(part); }

    std::unique_ptr<Source> scan(const ScanRequest& request) override;
    std::unique_ptr<Source> scan_all() override;
    bool has_tiles() const override { return reads_tiles_; }
    std::unique_ptr<Source> fetch(KeySupply keys) override;

private:
    Execution& execution_;
    const ContainerView view_;
    Workspace analysis_;  ///< Holds the constraint.
    planner::Constraint constraint_;
    RouteKind route_;
    ItemRanges ranges_;
    bool reads_tiles_ = false;
};

}  // namespace orrery::executor
