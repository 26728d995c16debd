#include "store/tiles/upkeep.h"

#include <algorithm>
#include <utility>

#include "core/support/worker_pool.h"
#include "store/catalog/catalog.h"
#include "store/format/scan.h"
#include "store/tiles/path_rules.h"
#include "store/tiles/rebuild.h"

namespace orrery::store::tiles {
namespace {

using namespace std::chrono_literals;

/// Writers are quiet once none has committed for this long.
constexpr auto quiet_period = 200ms;
/// While they are not, upkeep takes a turn this often.
constexpr auto busy_period = 5s;

/// Someone waits for these rebuilds, so it takes more overrides to make them worth while.
constexpr std::size_t min_overrides_at_close = 16;
constexpr std::size_t min_overrides_when_busy = 256;
constexpr std::size_t only_outdated = max_tile_rows;

/// Which of the tiles that speak for `keys` need rebuilding.
std::vector<TileSpan> select_tiles(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                   std::span<const std::string> keys, std::size_t min_overrides) {
    const std::uint64_t policy = PathRules(indexing_policy_of(container)).fingerprint();
    std::vector<TileSpan> spans;
    for (const std::string& key : keys) {
        for_each_tile(snapshot, container, {key, {}}, [&](TileSpan span, const Tile& tile) {
            if (!tile.is_readable() || tile.header().policy != policy ||
                count_entries(snapshot, KeySpace::Overrides, span.keys, min_overrides) == min_overrides) {
                spans.push_back(std::move(span));
            }
        });
    }
    return spans;
}

}  // namespace

Upkeep::~Upkeep() {
    thread_ = {};
    if (has_written_) fold(pending_, min_overrides_at_close, [] { return false; });
}

void Upkeep::note_written(ContainerNumber container, std::span<const std::string> tiles) {
    if (tiles.empty()) return;
    last_write_ = Clock::now();
    const std::lock_guard lock(mutex_);
    has_written_ = true;
    add(container, tiles);
}

void Upkeep::note_read(ContainerNumber container, std::string_view tile) {
    const std::string tiles[] = {std::string(tile)};
    const std::lock_guard lock(mutex_);
    add(container, tiles);
}

void Upkeep::add(ContainerNumber container, std::span<const std::string> tiles) {
    if (pending_.empty()) has_work_.notify_one();
    pending_[container].insert(tiles.begin(), tiles.end());
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Upkeep::run(const std::stop_token& stop) {
    const auto is_quiet = [&] { return Clock::now() - last_write_.load() >= quiet_period; };
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return !pending_.empty(); }) && !stop.stop_requested()) {
        const Clock::time_point turn = Clock::now() + busy_period;
        do {
            has_work_.wait_for(lock, stop, quiet_period, [] { return false; });
        } while (!stop.stop_requested() && !is_quiet() && Clock::now() < turn);

        // A turn among busy writers leaves its tiles pending, for a closer look when they are quiet.
        const bool was_quiet = is_quiet();
        TileKeys tiles = was_quiet ? std::exchange(pending_, {}) : pending_;
        lock.unlock();
        fold(tiles, was_quiet ? min_overrides_when_quiet : min_overrides_when_busy,
             [&] { return stop.stop_requested() || (was_quiet && !is_quiet()); });
        lock.lock();
        for (auto& [container, keys] : tiles) pending_[container].merge(keys);
    }
}

void Upkeep::fold(TileKeys& tiles, std::size_t min_overrides, const std::function<bool()>& is_interrupted) {
    while (!tiles.empty() && !is_interrupted()) {
        auto& [container, keys] = *tiles.begin();
        std::vector<std::string> batch;
        while (!keys.empty() && batch.size() < 2 * support::core_count())
            batch.push_back(std::move(keys.extract(keys.begin()).value()));
        try {
            fold(container, batch, min_overrides);
        } catch (const std::exception&) {
            // The store is read-only or full. Queries stay right without upkeep, and writers report the cause.
            keys.clear();
        }
        if (keys.empty()) tiles.erase(tiles.begin());
    }
}

void Upkeep::fold(ContainerNumber container, std::span<const std::string> tiles, std::size_t min_overrides) {
    // Looking first keeps writers from waiting when there is nothing to do.
    auto snapshot = store_.snapshot();
    const std::optional<ContainerDescription> description = read_container(*snapshot, container);
    if (!description || select_tiles(*snapshot, *description, tiles, min_overrides).empty()) return;
    snapshot.reset();
    store_.transact({}, [&](StoreTransaction& transaction) {
        const std::optional<ContainerDescription> current = read_container(transaction, container);
        if (current) rebuild(transaction, *current, select_tiles(transaction, *current, tiles, min_overrides));
    });
}

void Upkeep::apply_policy(ContainerNumber container) {
    if (!store_.has_global_transactions()) return;
    TileKeys tiles;
    store_.transact({}, [&](StoreTransaction& transaction) {
        const std::optional<ContainerDescription> description = read_container(transaction, container);
        if (!description) return;
        if (!PathRules::indexes_anything(indexing_policy_of(*description)))
            return drop_tiles(transaction, *description);
        for_each_tile(transaction, *description, description->layout.item_keys(),
                      [&](const TileSpan& span, const Tile&) { tiles[container].emplace(span.last_key()); });
        if (tiles.empty()) build_first_tiles(transaction, *description);
    });
    fold(tiles, only_outdated, [] { return false; });
}

}  // namespace orrery::store::tiles
