#include "store/tiles/override_log.h"

#include <utility>

#include "core/support/random.h"
#include "store/format/scan.h"
#include "store/tiles/rebuild.h"

namespace orrery::store::tiles {
namespace {

/// A transaction that writes this many rows of a tile rebuilds it, and notes none of them.
constexpr std::size_t max_writes_at_once = 128;

/// Upkeep normally folds overrides in long before there are this many. Writers that outrun it do the work themselves.
constexpr std::size_t max_overrides = max_tile_rows / 4;

/// A stored count would cost every commit another page, so one write in this many counts instead.
constexpr std::size_t writes_per_count = 64;

bool is_time_to_count(std::size_t writes) {
    return support::random_bits() % writes_per_count < writes;
}

}  // namespace

void OverrideLog::note(std::string_view item_key) {
    if (has_tiles_ && !(tile_ && tile_->keys.contains(item_key))) {
        leave_tile();
        tile_ = find_tile(transaction_, container_, item_key);
        has_tiles_ = tile_.has_value();
    }
    if (!has_tiles_) {
        ++untiled_writes_;
    } else if (keys_.size() < max_writes_at_once) {
        keys_.emplace_back(item_key);
    }
}

void OverrideLog::leave_tile() {
    if (keys_.empty()) return;
    if (keys_.size() == max_writes_at_once ||
        (is_time_to_count(keys_.size()) &&
         count_entries(transaction_, KeySpace::Overrides, tile_->keys, max_overrides) == max_overrides)) {
        stale_.push_back(*tile_);
    } else {
        for (const std::string& key : keys_) transaction_.put(KeySpace::Overrides, key, "");
        overridden_.emplace_back(tile_->last_key());
    }
    keys_.clear();
}

std::vector<std::string> OverrideLog::finish() {
    leave_tile();
    if (!stale_.empty()) rebuild(transaction_, container_, std::exchange(stale_, {}));
    if (is_time_to_count(std::exchange(untiled_writes_, 0))) build_first_tiles(transaction_, container_);
    return std::exchange(overridden_, {});
}

}  // namespace orrery::store::tiles
