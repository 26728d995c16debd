#include "executor/item_input.h"

#include <algorithm>

#include "executor/pushed_filter.h"
#include "executor/tile_scan.h"
#include "store/tiles/directory.h"
#include "store/write/logical_partition.h"

namespace orrery::executor {
namespace {

/// A hash begins with a byte below 40, and is even over those. A wide range is cut at multiples of this.
constexpr int hash_bytes = 0x40;
constexpr int hash_bytes_per_slice = 4;

/// With this many ranges, threads have enough to share without slicing them.
constexpr std::size_t enough_morsels = 16;

/// A logical partition with fewer items is read sooner than a tile is opened.
constexpr std::int64_t min_items_for_tiles = 64;

struct Morsel {
    store::KeyRange keys;
    bool is_in_tile = false;
};

/// Cuts `range` at the first byte in which its ends differ.
void add_slices(store::KeyRange range, std::vector<Morsel>& morsels) {
    const auto common = std::mismatch(range.begin.begin(), range.begin.end(), range.end.begin(), range.end.end()).first;
    std::string cut(range.begin.begin(), common);
    cut += '\0';
    for (int byte = hash_bytes_per_slice; byte < hash_bytes; byte += hash_bytes_per_slice) {
        cut.back() = static_cast<char>(byte);
        if (range.begin < cut && cut < range.end) morsels.push_back({{std::exchange(range.begin, cut), cut}});
    }
    morsels.push_back({std::move(range)});
}

/// Cuts `range` where tiles end. False if the container has none.
bool add_tiles(const ItemSource& items, store::KeyRange range, std::vector<Morsel>& morsels) {
    const store::KeyRange tiles = store::tiles::tiles_from(range.begin, *items.container);
    const auto cursor = items.snapshot->scan(KeySpace::Tiles, tiles.begin, tiles.end);
    for (StoreEntry tile; cursor->next(tile);) {
        std::string cut = std::string(tile.key) + '\0';
        if (cut >= range.end) {
            morsels.push_back({std::move(range), true});
            return true;
        }
        morsels.push_back({{std::exchange(range.begin, cut), cut}, true});
    }
    return false;
}

bool is_worth_tiles(const ItemSource& items, const ItemRanges& ranges, const store::KeyRange& range) {
    if (items.tile_upkeep == nullptr || ranges.are_points) return false;
    return !ranges.are_narrow ||
           store::holds_at_least(*items.snapshot, items.container->layout.partition_prefix_of(range.begin),
                                 min_items_for_tiles);
}

class ItemScan final : public Scan {
public:
    ItemScan(const planner::Block& block, const ItemFilter& filter, std::span<const Morsel> morsels,
             Evaluator& evaluator)
        : block_(block), filter_(filter), morsels_(morsels), evaluator_(evaluator) {}
    ~ItemScan() override { report(); }

    void open(std::size_t morsel) override {
        const auto& [keys, is_in_tile] = morsels_[morsel];
        cursor_.reset();
        if (is_in_tile && !tiles_) tiles_ = std::make_unique<TileScan>(block_, evaluator_);
        if (is_in_tile && tiles_->open(keys)) return;
        cursor_ = evaluator_.execution.items.snapshot->scan_items(keys.begin, keys.end, filter_);
    }

    bool next(std::size_t& filters_passed) override {
        if (!cursor_) return tiles_->next(filters_passed);
        filters_passed = 0;
        for (StoreEntry entry; cursor_->next(entry);) {
            evaluator_.tick();
            if (store::StoredItem(entry.value).is_expired(evaluator_.execution.now)) continue;
            ++items_read_;
            evaluator_.item.set(entry);
            return true;
        }
        report();
        return false;
    }

    std::string_view key() override { return evaluator_.item.key(); }
    std::uint64_t identity() override { return evaluator_.item.rid_number(); }
    TileScan* tile() override { return cursor_ ? nullptr : tiles_.get(); }

private:
    void report() {
        if (items_read_ == 0) return;
        evaluator_.execution.counters.items_read += items_read_;
        evaluator_.execution.counters.items_fetched += std::exchange(items_read_, 0);
    }

    const planner::Block& block_;
    const ItemFilter& filter_;
    std::span<const Morsel> morsels_;
    Evaluator& evaluator_;
    std::unique_ptr<TileScan> tiles_;
    std::unique_ptr<StoreCursor> cursor_;  ///< Null while a tile is open.
    std::uint64_t items_read_ = 0;
};

class ItemInput final : public Input {
public:
    ItemInput(const Execution& execution, const planner::Block& block, const ItemRanges& ranges,
              std::string_view first_key)
        : block_(block) {
        // A remote store spreads one wide scan over its own machines.
        const bool is_remote = execution.items.snapshot->is_remote();
        if (is_remote) filter_ = pushed_filter(block, execution.bindings);
        const bool should_slice =
            !is_remote && !ranges.are_narrow && execution.threads > 1 && ranges.keys.size() < enough_morsels;
        for (const store::KeyRange& range : ranges.keys) {
            if (range.end <= first_key) continue;
            store::KeyRange rest{std::string(std::max<std::string_view>(range.begin, first_key)), range.end};
            if (is_worth_tiles(execution.items, ranges, range) && add_tiles(execution.items, rest, morsels_)) continue;
            should_slice ? add_slices(std::move(rest), morsels_) : morsels_.push_back({std::move(rest)});
        }
    }

    std::size_t morsel_count() const override { return morsels_.size(); }
    std::unique_ptr<Scan> make_scan(Evaluator& evaluator) override {
        return std::make_unique<ItemScan>(block_, filter_, morsels_, evaluator);
    }

private:
    const planner::Block& block_;
    ItemFilter filter_;
    std::vector<Morsel> morsels_;
};

}  // namespace

std::unique_ptr<Input> make_item_input(Execution& execution, const planner::Block& block, const ItemRanges& ranges,
                                       std::string_view first_key) {
    return std::make_unique<ItemInput>(execution, block, ranges, first_key);
}

}  // namespace orrery::executor
