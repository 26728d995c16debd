#include "store/catalog/splits.h"

#include <algorithm>
#include <cassert>
#include <deque>

#include "store/catalog/catalog.h"
#include "store/format/counters.h"
#include "store/format/scan.h"

namespace orrery::store {
namespace {

using partition::PartitionId;
using partition::PartitionMap;
using partition::PhysicalPartition;
using partition::Range;

/// Measures physical partitions on a snapshot, and chooses where to split them.
class SplitPlanner {
public:
    SplitPlanner(const StoreSnapshot& snapshot, const ContainerDescription& container)
        : snapshot_(snapshot), container_(container), partitions_(container.partitions.size()) {}

    /// Returns nothing if the partition is gone, is within its limit by its estimate, or is a single logical partition.
    std::optional<SplitPlan> plan_for(PartitionId id) {
        const PhysicalPartition* partition = container_.partitions.find(id);
        SplitPlan plan{id, Counter::size_estimate(container_, id).get(snapshot_)};
        if (partition == nullptr || plan.estimate <= limit() || !is_divisible(partition->range)) return std::nullopt;
        std::int64_t bytes = 0;
        for_each_entry(snapshot_, KeySpace::Items, container_.layout.item_keys(partition->range),
                       [&](const StoreEntry& entry) { bytes += StoredItem(entry.value).text_size(); });
        divide(partition->range, bytes, plan);
        return plan;
    }

private:
    struct SplitPoint {
        std::string boundary;
        std::int64_t bytes_before = 0;
    };

    std::int64_t limit() const { return container_.properties.max_physical_partition_bytes; }

    bool is_divisible(const Range& range) const {
        if (partitions_ >= PartitionMap::max_initial_partitions) return false;
        KeyRange keys = container_.layout.item_keys(range);
        const std::vector<std::string> first = take_keys(snapshot_, KeySpace::Items, keys, 1);
        if (first.empty()) return false;
        keys.begin = KeyRange::under(container_.layout.partition_prefix_of(first.front())).end;
        return count_entries(snapshot_, KeySpace::Items, keys, 1) > 0;
    }

    void divide(const Range& range, std::int64_t bytes, SplitPlan& plan) {
        if (bytes <= limit() || !is_divisible(range)) return plan.children.push_back({range.begin, bytes});
        const SplitPoint point = best_split_point(range, bytes);
        plan.boundaries.push_back(point.boundary);
        ++partitions_;
        divide({range.begin, point.boundary}, point.bytes_before, plan);
        divide({point.boundary, range.end}, bytes - point.bytes_before, plan);
    }

    /// Finds the boundary between two logical partitions that is nearest to the middle of `range` by bytes.
    SplitPoint best_split_point(const Range& range, std::int64_t total) const {
        const KeyRange keys = container_.layout.item_keys(range);
        const auto cursor = snapshot_.scan(KeySpace::Items, keys.begin, keys.end);
        SplitPoint best;
        std::string previous;
        std::int64_t bytes = 0;
        for (StoreEntry entry; best.bytes_before < total / 2 || best.boundary.empty();) {
            if (!cursor->next(entry)) break;
            const std::string_view key = container_.layout.effective_key_of(entry.key);
            if (!previous.empty() && key != previous) {
                if (!best.boundary.empty() && !partition::splits_better(bytes, best.bytes_before, total)) break;
                best.boundary = boundary_between(previous, key);
                best.bytes_before = bytes;
            }
            previous = key;
            bytes += StoredItem(entry.value).text_size();
        }
        return best;
    }

    /// Returns the fewest levels of `right` that separate it from `left`, so that a key prefix is not split needlessly.
    std::string_view boundary_between(std::string_view left, std::string_view right) const {
        if (container_.key().version() == partition::HashVersion::V1) return right;
        const auto common =
            static_cast<std::size_t>(std::mismatch(left.begin(), left.end(), right.begin()).first - left.begin());
        return right.substr(0, (common / partition::level_size + 1) * partition::level_size);
    }

    const StoreSnapshot& snapshot_;
    const ContainerDescription& container_;
    std::size_t partitions_;
};

void apply_plan(StoreTransaction& transaction, const ContainerDescription& container, const SplitPlan& plan,
                PartitionMap& map) {
    assert(plan.children.size() == plan.boundaries.size() + 1);
    if (map.find(plan.id) == nullptr) return;  // Another writer has split it meanwhile.
    const Counter estimate = Counter::size_estimate(container, plan.id);
    // Items written since the measurement may be in any child, so their size is added to every child's estimate. An
    // estimate that is too high only causes another measurement.
    const std::int64_t growth = std::max<std::int64_t>(estimate.get(transaction) - plan.estimate, 0);
    estimate.erase(transaction);
    for (const std::string& boundary : plan.boundaries) map.split(boundary);
    for (const SplitPlan::Child& child : plan.children) {
        Counter::size_estimate(container, map.locate(child.begin).id).set(transaction, child.bytes + growth);
    }
}

}  // namespace

std::vector<SplitPlan> plan_splits(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                   std::span<const PartitionId> candidates) {
    SplitPlanner planner(snapshot, container);
    std::vector<SplitPlan> plans;
    for (const PartitionId id : candidates) {
        if (auto plan = planner.plan_for(id)) plans.push_back(std::move(*plan));
    }
    return plans;
}

void apply_splits(StoreTransaction& transaction, const ContainerDescription& container,
                  std::span<const SplitPlan> plans) {
    PartitionMap map = container.partitions;
    for (const SplitPlan& plan : plans) apply_plan(transaction, container, plan, map);
    if (map.size() > container.partitions.size()) save_partition_map(transaction, container.number, map);
}

void split_until(StoreTransaction& transaction, const ContainerDescription& container, std::size_t count) {
    PartitionMap map = container.partitions;
    if (map.size() >= count) return;
    std::deque<PhysicalPartition> queue(map.partitions().begin(), map.partitions().end());
    std::stable_sort(queue.begin(), queue.end(),
                     [](const auto& left, const auto& right) { return left.parents.size() < right.parents.size(); });
    for (; map.size() < count && !queue.empty(); queue.pop_front()) {
        const std::string middle = partition::middle_of(container.key().version(), queue.front().range);
        if (middle.empty()) continue;
        const Counter estimate = Counter::size_estimate(container, queue.front().id);
        const std::int64_t bytes = estimate.get(transaction);
        estimate.erase(transaction);
        for (const PhysicalPartition& child : map.split(middle)) {
            Counter::size_estimate(container, child.id).set(transaction, bytes);
            queue.push_back(child);
        }
    }
    save_partition_map(transaction, container.number, map);
}

}  // namespace orrery::store
