#include "store/tiles/upkeep.h"

#include <algorithm>
#include <utility>

#include "core/support/worker_pool.h"
#include "store/catalog/catalog.h"
#include "store/format/scan.h"
#include "store/tiles/delta.h"
#include "store/tiles/rebuild.h"
#include "store/tiles/tile_policy.h"

namespace orrery::store::tiles {
namespace {

using namespace std::chrono_literals;

/// Writers are quiet once none has committed for this long.
constexpr auto quiet_period = 200ms;
/// While they are not, upkeep rests between its turns for this long, or for this many times as long as the last took.
constexpr auto shortest_rest = 50ms;
constexpr int rest_per_turn = 16;

/// Reading this many overrides costs about as much as scanning a tile.
constexpr std::size_t min_overrides = 3;
/// The tiles that one transaction deals with, for each core. A fold takes a small part of the time of a rebuild.
constexpr std::size_t rebuilds_at_once = 1;
constexpr std::size_t folds_at_once = 32;

}  // namespace

Upkeep::~Upkeep() {
    const std::stop_token stopped = thread_.get_stop_token();
    thread_ = {};
    if (works_at_close_) work(pending_, Task::Fold, stopped, [] { return false; });
}

void Upkeep::note_written(ContainerNumber container, std::span<const std::string> tiles) {
    if (tiles.empty()) return;
    last_write_ = Clock::now();
    const std::lock_guard lock(mutex_);
    works_at_close_ = true;
    add(container, tiles);
}

void Upkeep::note_read(ContainerNumber container, std::string_view tile) {
    const std::string tiles[] = {std::string(tile)};
    const std::lock_guard lock(mutex_);
    add(container, tiles);
}

void Upkeep::note_outdated(ContainerNumber container, std::string_view tile) {
    const std::string tiles[] = {std::string(tile)};
    const std::lock_guard lock(mutex_);
    works_at_close_ = true;
    add(container, tiles);
}

void Upkeep::note_damaged(ContainerNumber container, std::string_view tile) {
    const std::lock_guard lock(mutex_);
    has_met_damage_ = works_at_close_ = true;
    add(container, {&*damaged_.emplace(tile).first, 1});
}

bool Upkeep::is_damaged(std::string_view tile) {
    if (!has_met_damage_) return false;
    const std::lock_guard lock(mutex_);
    return damaged_.contains(tile);
}

void Upkeep::add(ContainerNumber container, std::span<const std::string> tiles) {
    if (pending_.empty()) has_work_.notify_one();
    pending_[container].insert(tiles.begin(), tiles.end());
    if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Upkeep::run(const std::stop_token& stop) {
    const auto is_quiet = [&] { return Clock::now() - last_write_.load() >= quiet_period; };
    Clock::duration rest = shortest_rest;
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return !pending_.empty(); }) && !stop.stop_requested()) {
        const Clock::time_point turn = Clock::now() + rest;
        do {
            has_work_.wait_for(lock, stop, shortest_rest, [] { return false; });
        } while (!stop.stop_requested() && !is_quiet() && Clock::now() < turn);

        // A turn among busy writers leaves its tiles pending, to be rebuilt when they are quiet.
        const bool was_quiet = is_quiet();
        TileKeys tiles = was_quiet ? std::exchange(pending_, {}) : pending_;
        lock.unlock();
        const Clock::time_point start = Clock::now();
        work(tiles, was_quiet ? Task::Rebuild : Task::Fold, stop,
             [&] { return stop.stop_requested() || (was_quiet && !is_quiet()); });
        rest = was_quiet ? Clock::duration(shortest_rest) : rest_per_turn * (Clock::now() - start);
        lock.lock();
        for (auto& [container, keys] : tiles) pending_[container].merge(keys);
    }
}

void Upkeep::work(TileKeys& tiles, Task task, const std::stop_token& stop,
                  const std::function<bool()>& is_interrupted) {
    while (!tiles.empty() && !is_interrupted()) {
        auto& [container, keys] = *tiles.begin();
        try {
            // Looking first keeps writers from waiting when there is nothing to do.
            std::vector<std::string> batch;
            const std::size_t batch_size =
                (task == Task::Fold ? folds_at_once : rebuilds_at_once) * support::core_count();
            auto snapshot = store_.snapshot();
            const std::optional<ContainerDescription> description = read_container(*snapshot, container);
            while (!keys.empty() && batch.size() < batch_size) {
                std::string key = std::move(keys.extract(keys.begin()).value());
                if (description && !select(*snapshot, *description, {&key, 1}, task).empty()) {
                    batch.push_back(std::move(key));
                } else {
                    forget_damage({&key, 1});
                }
            }
            snapshot.reset();
            if (!batch.empty() && !work(container, batch, task, stop)) return;
            forget_damage(batch);
        } catch (const std::exception&) {
            // The store is read-only or full. Queries stay right without upkeep, and writers report the cause.
            keys.clear();
        }
        if (keys.empty()) tiles.erase(tiles.begin());
    }
}

void Upkeep::forget_damage(std::span<const std::string> tiles) {
    const std::lock_guard lock(mutex_);
    for (const std::string& tile : tiles) damaged_.erase(tile);
}

bool Upkeep::work(ContainerNumber container, std::span<const std::string> tiles, Task task,
                  const std::stop_token& stop) {
    return store_.transact_unless_stopped(stop, [&](StoreTransaction& transaction) {
        const std::optional<ContainerDescription> description = read_container(transaction, container);
        if (!description) return;
        (task == Task::Fold ? fold_into_deltas : rebuild)(transaction, *description,
                                                          select(transaction, *description, tiles, task));
    });
}

/// Which of the tiles that now cover the keys in `tiles` need the task.
std::vector<TileSpan> Upkeep::select(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                     std::span<const std::string> tiles, Task task) {
    const std::uint64_t policy = TilePolicy(definition_of(container)).fingerprint;
    const auto needs_task = [&](const TileSpan& span, const Tile& tile) {
        if (!tile.is_readable() || tile.header().policy != policy) return true;
        if (is_damaged(span.last_key()) && !is_sound_with_delta(snapshot, container, span.last_key(), tile))
            return true;
        if (task == Task::Rebuild && Delta::find(snapshot, container, span.last_key())) return true;
        return task != Task::ApplyPolicy &&
               count_entries(snapshot, KeySpace::Overrides, span.keys, min_overrides) == min_overrides;
    };
    std::vector<TileSpan> spans;
    for (const std::string& key : tiles) {
        for_each_tile(snapshot, container, {key, {}}, [&](TileSpan span, const Tile& tile) {
            const bool is_repeat = !spans.empty() && spans.back().keys.end == span.keys.end;
            if (!is_repeat && needs_task(span, tile)) spans.push_back(std::move(span));
        });
    }
    return spans;
}

void Upkeep::apply_policy(ContainerNumber container) {
    if (!store_.has_global_transactions()) return;
    TileKeys tiles;
    store_.transact({}, [&](StoreTransaction& transaction) {
        const std::optional<ContainerDescription> description = read_container(transaction, container);
        if (!description) return;
        if (!may_have_tiles(*description)) return drop_tiles(transaction, *description);
        for_each_tile(transaction, *description, description->layout.item_keys(),
                      [&](const TileSpan& span, const Tile&) { tiles[container].emplace(span.last_key()); });
        if (tiles.empty()) build_first_tiles(transaction, *description);
    });
    work(tiles, Task::ApplyPolicy, {}, [] { return false; });
}

void Upkeep::repair_all() {
    if (!store_.has_global_transactions()) return;
    store_.transact({}, [&](StoreTransaction& transaction) {
        for (const ContainerNumber number : list_container_numbers(transaction)) {
            const ContainerDescription container = *read_container(transaction, number);
            std::vector<TileSpan> spans;
            for_each_tile(transaction, container, container.layout.item_keys(), [&](TileSpan span, const Tile& tile) {
                if (!is_sound_with_delta(transaction, container, span.last_key(), tile))
                    spans.push_back(std::move(span));
            });
            rebuild(transaction, container, std::move(spans));
        }
    });
}

}  // namespace orrery::store::tiles
