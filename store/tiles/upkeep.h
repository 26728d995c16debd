#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "orrery/item_store.h"
#include "store/format/container_description.h"

namespace orrery::store::tiles {

struct TileSpan;

/// Keeps tiles current, on a thread of its own that starts when there is first something to do. While writers are busy
/// it folds overrides into deltas, taking a small share of their time. Once they are quiet it rebuilds those tiles.
/// Nothing depends on it for correctness. Safe to call from several threads.
class Upkeep {
public:
    /// `store` must outlive it.
    explicit Upkeep(ItemStore& store) : store_(store) {}
    /// Folds in what this process wrote and rebuilds the tiles of another format that it met, so that short-lived
    /// processes leave tidy tiles too.
    ~Upkeep();

    /// Takes the keys of tiles that were given overrides.
    void note_written(ContainerNumber container, std::span<const std::string> tiles);
    /// Takes the key of a tile that has overrides or a delta, or that is in another format.
    void note_read(ContainerNumber container, std::string_view tile, bool is_readable);

    /// Brings the container's tiles in line with its indexing policy before it returns. Others may write meanwhile.
    void apply_policy(ContainerNumber container);

private:
    using Clock = std::chrono::steady_clock;
    using TileKeys = std::map<ContainerNumber, std::set<std::string>>;

    /// What to do to a tile. Each task also rebuilds a tile of another format or policy.
    enum class Task : std::uint8_t { Fold, Rebuild, ApplyPolicy };

    void add(ContainerNumber container, std::span<const std::string> tiles);
    void run(const std::stop_token& stop);
    /// Takes tiles out of `tiles` until `is_interrupted`, and does the task for those that need it.
    void work(TileKeys& tiles, Task task, const std::function<bool()>& is_interrupted);
    void work(ContainerNumber container, std::span<const std::string> tiles, Task task);
    static std::vector<TileSpan> select(const StoreSnapshot& snapshot, const ContainerDescription& container,
                                        std::span<const std::string> tiles, Task task);

    ItemStore& store_;
    std::mutex mutex_;
    std::condition_variable_any has_work_;
    TileKeys pending_;
    bool works_at_close_ = false;
    std::atomic<Clock::time_point> last_write_;
    std::jthread thread_;
};

}  // namespace orrery::store::tiles
