#include "store/catalog/splits.h"

#include <algorithm>
#include <deque>

#include "store/catalog/catalog.h"
#include "store/container_store.h"
#include "store/format/counters.h"
#include "store/format/scan.h"

namespace orrery::store {
namespace {

using partition::PartitionId;
using partition::PartitionMap;
using partition::PhysicalPartition;
using partition::Range;

/// How one physical partition is to be split, possibly several times over.
struct Division {
    struct Piece {
        std::string begin;
        std::int64_t bytes;
    };

    PartitionId id;
    std::int64_t tally;                     ///< The partition's size estimate when it was measured.
    std::vector<std::string> boundaries{};  ///< The split points, in the order in which to apply them.
    std::vector<Piece> pieces{};
};

/// Measures physical partitions on a snapshot, and chooses where to split them.
class Surveyor {
public:
    Surveyor(const StoreSnapshot& snapshot, const ContainerDescription& container)
        : snapshot_(snapshot), container_(container), partitions_(container.partitions.size()) {}

    /// Returns nothing if the partition is gone, is within its limit by its estimate, or is a single logical partition.
    std::optional<Division> survey(PartitionId id) {
        const PhysicalPartition* partition = container_.partitions.find(id);
        Division division{id, Counter::tally(container_, id).get(snapshot_)};
        if (partition == nullptr || division.tally <= limit() || !is_divisible(partition->range)) return std::nullopt;
        std::int64_t bytes = 0;
        for_each_entry(snapshot_, KeySpace::Items, container_.layout.item_keys(partition->range),
                       [&](const StoreEntry& entry) { bytes += StoredItem(entry.value).text_size(); });
        divide(partition->range, bytes, division);
        return division;
    }

private:
    struct Cut {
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

    void divide(const Range& range, std::int64_t bytes, Division& division) {
        if (bytes <= limit() || !is_divisible(range)) return division.pieces.push_back({range.begin, bytes});
        const Cut cut = best_cut(range, bytes);
        division.boundaries.push_back(cut.boundary);
        ++partitions_;
        divide({range.begin, cut.boundary}, cut.bytes_before, division);
        divide({cut.boundary, range.end}, bytes - cut.bytes_before, division);
    }

    /// Finds the boundary between two logical partitions that is nearest to the middle of `range` by bytes.
    Cut best_cut(const Range& range, std::int64_t total) const {
        const KeyRange keys = container_.layout.item_keys(range);
        const auto cursor = snapshot_.scan(KeySpace::Items, keys.begin, keys.end);
        Cut best;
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

void carry_out(StoreTransaction& transaction, const ContainerDescription& container, const Division& division,
               PartitionMap& map) {
    if (map.find(division.id) == nullptr) return;  // Another writer has split it meanwhile.
    const Counter tally = Counter::tally(container, division.id);
    // Items written since the measurement may be in any child, so each is charged with all of them. An estimate that is
    // too high only causes another measurement.
    const std::int64_t growth = std::max<std::int64_t>(tally.get(transaction) - division.tally, 0);
    tally.erase(transaction);
    for (const std::string& boundary : division.boundaries) map.split(boundary);
    for (const Division::Piece& piece : division.pieces) {
        Counter::tally(container, map.locate(piece.begin).id).set(transaction, piece.bytes + growth);
    }
}

std::vector<Division> survey(const ContainerStore& container, std::span<const PartitionId> suspects) {
    // The sizes need not be consistent, and reading a large partition can outlast a cluster's snapshot.
    const auto snapshot = container.store().latest();
    const auto description = container.describe(*snapshot);
    Surveyor surveyor(*snapshot, *description);
    std::vector<Division> divisions;
    for (const PartitionId id : suspects) {
        if (auto division = surveyor.survey(id)) divisions.push_back(std::move(*division));
    }
    return divisions;
}

}  // namespace

void split_overgrown(const ContainerStore& container, std::span<const PartitionId> suspects) {
    const std::vector<Division> divisions = survey(container, suspects);
    if (divisions.empty()) return;
    container.store().transact({}, [&](StoreTransaction& transaction) {
        const auto description = container.describe(transaction);
        PartitionMap map = description->partitions;
        for (const Division& division : divisions) carry_out(transaction, *description, division, map);
        if (map.size() > description->partitions.size()) save_partition_map(transaction, description->number, map);
    });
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
        const Counter tally = Counter::tally(container, queue.front().id);
        const std::int64_t bytes = tally.get(transaction);
        tally.erase(transaction);
        for (const PhysicalPartition& child : map.split(middle)) {
            Counter::tally(container, child.id).set(transaction, bytes);
            queue.push_back(child);
        }
    }
    save_partition_map(transaction, container.number, map);
}

}  // namespace orrery::store
